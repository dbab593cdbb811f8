#pragma once

#include "webhook/admission/room.hpp"

namespace gpugate::admission {

/// Says which limits are exceeded and by what arithmetic. Given the pod, it goes on to say what would fit: only
/// changes that it has tried on a copy, and found admitted.
std::string quota_message(std::span<const quota::LimitCheck> checks, std::span<const PricedRequest> priced,
                          const api::Pod* pod, const Room& room);

}  // namespace gpugate::admission
