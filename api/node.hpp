#pragma once

#include "api/kind.hpp"
#include "api/selectors.hpp"

namespace gpugate::api {

struct Node {
  std::string name;
  StringMap labels;
  StringMap annotations;
  StringMap allocatable;
  std::vector<Taint> taints;  // those that keep pods away, a cordon included
};

const Kind& node_kind();
Node read_node(const Field& object);

}  // namespace gpugate::api
