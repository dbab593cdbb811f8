#pragma once

#include <span>

#include "quota/quota.hpp"

namespace gpugate::quota {

/// A key that Kubernetes itself enforces, and that the pod would exceed.
struct NativeExcess {
  std::string quota;
  std::string key;
  Amount requested_thousandths;
  std::string used;
  std::string hard;
};

/// Native quota is checked after the webhooks, so a pod that it will refuse would leave a reservation behind.
std::optional<NativeExcess> native_excess(const api::Pod& pod, std::span<const Quota> quotas);

}  // namespace gpugate::quota
