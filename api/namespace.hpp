#pragma once

#include "api/kind.hpp"
#include "base/json/field.hpp"

namespace gpugate::api {

struct Namespace {
  std::string name;
  StringMap labels;
  StringMap annotations;
  std::uint64_t version = 0;
  bool is_terminating = false;
  bool is_assumed = false;  // files only imply it, so its labels are not known
};

const Kind& namespace_kind();
Namespace read_namespace(const Field& object);
Namespace assumed_namespace(const std::string& name);

}  // namespace gpugate::api
