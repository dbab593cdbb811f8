#pragma once

#include <atomic>

#include "base/json/parse.hpp"
#include "base/log.hpp"
#include "kube/client.hpp"
#include "kube/url.hpp"

namespace gpugate::kube {

/// The API server said no, or nothing.
class ApiError : public std::runtime_error {
 public:
  explicit ApiError(const Response& response)
      : std::runtime_error(response.error()), status_(response.status), retry_after_(response.retry_after) {}
  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] std::chrono::seconds retry_after() const { return retry_after_; }

 private:
  int status_;
  std::chrono::seconds retry_after_;
};

/// The body of a successful response. Throws ApiError for any other, and std::runtime_error for broken JSON.
json::value parse_response(const Response& response, const FieldFilter& filter = {});

struct Collection {
  std::string path;
  StringMap selectors{};  // such as labelSelector
  FieldFilter filter{};   // for each object; it must keep metadata.resourceVersion
  bool optional = false;  // it is empty while its CRD is missing, and a 403 does not hold up the start
};

/// The objects of a kind in one namespace, or in all.
Collection collection_of(const api::Kind& kind, std::string_view name_space = {});

using ObjectHandler = std::function<void(const Field& object)>;

/// A consistent list, one page in memory at a time. Returns its version. Throws as parse_response does.
Task<std::uint64_t> list(Client& client, const Collection& collection, const ObjectHandler& visit);

/// Objects that were not put between begin_list and end_list are gone.
struct Sink {
  ObjectHandler put;
  ObjectHandler erase;
  std::function<void()> begin_list = [] {};
  std::function<void()> end_list = [] {};
};

/// Keeps a sink up to date with a collection: list, watch, and start again whenever that breaks.
class Watch {
 public:
  Watch(std::string name, Collection collection, Sink sink)
      : name_(std::move(name)), collection_(std::move(collection)), sink_(std::move(sink)) {}

  Task<> run(Client& client, Log log);

  // These may be read from any thread.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool synced() const { return lists_ > 0; }
  [[nodiscard]] std::uint64_t lists() const { return lists_; }
  /// Whether the API server last answered 403.
  [[nodiscard]] bool forbidden() const { return forbidden_; }
  /// The sink has been told of everything up to this version.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] SteadyClock::time_point last_heard() const { return last_heard_; }

 private:
  Task<> relist(Client& client);
  Task<> follow(Client& client, const Log& log);
  Task<bool> cluster_went_back(Client& client);
  bool take_event(std::string_view line, const FieldFilter& filter, const Log& log);
  /// Returns the least time to wait before trying again.
  std::chrono::seconds take_refusal(const ApiError& error, const Log& log);

  std::string name_;
  Collection collection_;
  Sink sink_;
  bool must_list_ = true;
  std::atomic<bool> forbidden_ = false;
  std::atomic<std::uint64_t> lists_ = 0;
  std::atomic<std::uint64_t> position_ = 0;
  std::atomic<SteadyClock::time_point> last_heard_ = SteadyClock::now();
};

}  // namespace gpugate::kube
