#pragma once

#include <iosfwd>

#include "base/yaml/document.hpp"

namespace gpugate::kube {

/// Visits files, the .yaml, .yml and .json files under folders in name order, and `input` for "-".
void for_each_document(const std::vector<std::string>& paths, std::istream& input,
                       const std::function<void(Document)>& visit);

/// The Kubernetes objects in a document, Lists opened. Each has a kind.
std::vector<Field> objects_in(const Document& document);

}  // namespace gpugate::kube
