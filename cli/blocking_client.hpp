#pragma once

#include "cli/commands.hpp"
#include "kube/watch.hpp"

namespace gpugate::cli {

/// An API client for commands that do one thing at a time.
class BlockingClient {
 public:
  /// Warns if the server is not to be verified.
  BlockingClient(const CommonOptions& common, const Terminal& terminal);
  BlockingClient(const BlockingClient&) = delete;
  BlockingClient& operator=(const BlockingClient&) = delete;
  BlockingClient(BlockingClient&&) = delete;
  BlockingClient& operator=(BlockingClient&&) = delete;
  ~BlockingClient();

  /// Of the context or the pod; "default" if that names none.
  [[nodiscard]] const std::string& name_space() const { return name_space_; }

  kube::Response send(const kube::Request& request);
  /// Null if it does not exist. Both throw kube::ApiError.
  json::value get(const std::string& path);
  void list(const kube::Collection& collection, const kube::ObjectHandler& visit);

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
  std::string name_space_;
};

}  // namespace gpugate::cli
