#pragma once

#include "api/kind.hpp"
#include "base/json/field.hpp"

namespace gpugate::api {

struct Namespace {
  std::string name;
  StringMap labels;
  StringMap annotations;
};

const Kind& namespace_kind();
Namespace read_namespace(const Field& object);

}  // namespace gpugate::api
