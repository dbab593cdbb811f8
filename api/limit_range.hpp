#pragma once

#include "api/pod.hpp"

namespace gpugate::api {

/// What a LimitRange gives to a container that does not say.
struct LimitRange {
  std::string name;
  StringMap limits;
  StringMap requests;
};

const Kind& limit_range_kind();
LimitRange read_limit_range(const Field& object);

/// Gives a template's containers the resources with which the API server will create them.
void apply_defaults(std::span<const LimitRange> ranges, Pod& pod);

}  // namespace gpugate::api
