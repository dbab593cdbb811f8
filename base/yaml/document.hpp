#pragma once

#include <boost/json/value.hpp>
#include <functional>
#include <memory>

#include "base/json/field.hpp"

namespace gpugate {

/// One YAML or JSON document, and where it came from.
class Document {
 public:
  struct Source {
    std::string name;
    std::string text;
  };

  Document(std::shared_ptr<const Source> source, std::size_t index, json::value value)
      : source_(std::move(source)), index_(index), value_(std::move(value)) {}

  [[nodiscard]] Field root() const { return Field(value_); }
  [[nodiscard]] json::value& json() { return value_; }
  /// Runs `work`, and turns a FieldError into "file:line: cause". Its path starts at `base`.
  void located(const std::function<void()>& work, const Field& base = {}) const;

 private:
  std::shared_ptr<const Source> source_;
  std::size_t index_;
  json::value value_;
};

/// The documents that are not empty. The bytes are UTF-8, or UTF-16 with a byte order mark.
/// Throws std::runtime_error, as "name:line: cause".
std::vector<Document> parse_documents(std::string bytes, const std::string& name);

/// A file that holds one document at most. If it has none, the root is absent.
Document parse_single(std::string bytes, const std::string& name);

}  // namespace gpugate
