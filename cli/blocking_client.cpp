#include "cli/blocking_client.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

namespace gpugate::cli {

struct BlockingClient::Loop {
  explicit Loop(kube::Access access) : client(io.get_executor(), std::move(access)) {}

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

BlockingClient::BlockingClient(kube::Access access) : loop_(std::make_unique<Loop>(std::move(access))) {}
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
