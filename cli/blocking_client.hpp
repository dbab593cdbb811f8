#pragma once

#include "kube/watch.hpp"

namespace gpugate::cli {

/// An API client for commands that do one thing at a time.
class BlockingClient {
 public:
  explicit BlockingClient(kube::Access access);
  BlockingClient(const BlockingClient&) = delete;
  BlockingClient& operator=(const BlockingClient&) = delete;
  BlockingClient(BlockingClient&&) = delete;
  BlockingClient& operator=(BlockingClient&&) = delete;
  ~BlockingClient();

  kube::Response send(const kube::Request& request);
  /// Null if it does not exist. Both throw kube::ApiError.
  json::value get(const std::string& path);
  void list(const kube::Collection& collection, const kube::ObjectHandler& visit);

 private:
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace gpugate::cli
