#include "cli/blocking_client.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

namespace gpugate::cli {

struct BlockingClient::Loop {
  Loop(kube::Access access, kube::Client::Patience patience) : client(io.get_executor(), std::move(access), patience) {}

  template <class Result>
  Result run(Task<Result> task) {
    Result result{};
    asio::co_spawn(io, std::move(task), [&result](const std::exception_ptr& error, Result value) {
      if (error) std::rethrow_exception(error);
      result = std::move(value);
    });
    io.restart();
    io.run();
    return result;
  }

  asio::io_context io{1};
  kube::Client client;
};

BlockingClient::BlockingClient(const CommonOptions& common, const Terminal& terminal) {
  auto access = find_access(common.access, terminal.environment);
  if (access.insecure)
    terminal.note("warning: insecure-skip-tls-verify is set, so the server's identity is not checked");
  name_space_ = access.name_space.empty() ? "default" : access.name_space;
  const auto timeout = common.request_timeout.count() > 0 ? common.request_timeout : std::chrono::years(1);
  loop_ = std::make_unique<Loop>(std::move(access), kube::Client::Patience{timeout});
}

BlockingClient::~BlockingClient() = default;

kube::Response BlockingClient::send(const kube::Request& request) { return loop_->run(loop_->client.send(request)); }

json::value BlockingClient::get(const std::string& path) {
  const auto response = send({"GET", path});
  return response.status == 404 ? json::value() : parse_response(response);
}

void BlockingClient::list(const kube::Collection& collection, const kube::ObjectHandler& visit) {
  loop_->run(kube::list(loop_->client, collection, visit));
}

}  // namespace gpugate::cli
