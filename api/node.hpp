#pragma once

#include "api/kind.hpp"
#include "api/selectors.hpp"

namespace gpugate::api {

struct Node {
  std::string name;
  StringMap labels;
  StringMap annotations;
  StringMap allocatable;
  StringMap capacity{};
  std::vector<Taint> taints{};  // a cordon included
  std::int64_t created = 0;     // Unix seconds
};

const Kind& node_kind();
Node read_node(const Field& object);

}  // namespace gpugate::api
