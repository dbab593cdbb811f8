#pragma once

#include <map>
#include <span>

#include "quota/quota.hpp"

namespace gpugate::quota {

/// A key that Kubernetes itself enforces, and that the pod would exceed or says nothing of.
struct NativeExcess {
  std::string quota;
  std::string key;
  Amount requested_thousandths;
  std::string used;
  std::string hard;
  std::optional<std::string> unstated_by{};  // a container
};

/// Native quota is checked after the webhooks, so a pod that it will refuse would leave a reservation behind.
std::optional<NativeExcess> native_excess(const api::Pod& pod, std::span<const Quota> quotas);

/// Kubernetes' own count of `requests.*` for GPU resources, for when there is no API server to keep it.
class NativeUsage {
 public:
  explicit NativeUsage(const devices::Catalog& catalog) : catalog_(&catalog) {}

  /// A pod that was there before counts only towards a key that has no status.
  void add_existing(const api::Pod& pod) { add(pod, false); }
  void add_admitted(const api::Pod& pod) { add(pod, true); }

  [[nodiscard]] std::optional<NativeExcess> excess(const api::Pod& pod, std::span<const Quota> quotas) const;

 private:
  struct Held {
    std::string key;
    ScopeFacts scope;
    bool is_new;
    Amount thousandths;
  };

  void add(const api::Pod& pod, bool is_new);
  [[nodiscard]] std::map<std::string, Amount> requests_of(const api::Pod& pod) const;

  const devices::Catalog* catalog_;
  ByName<std::vector<Held>> by_namespace_;
};

}  // namespace gpugate::quota
