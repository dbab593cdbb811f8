#include "base/json/parse.hpp"

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>
#include <boost/json/basic_parser_impl.hpp>
// The library itself is compiled here, where the parser's inner loop can inline it.
#include <boost/json/src.hpp>
#include <optional>
#include <set>

#include "base/text.hpp"

namespace gpugate {
namespace {

using json::string_view;
using ErrorCode = boost::system::error_code;

/// Boost.JSON's event handler. Inside a member that is not wanted, it only counts brackets.
class FilteringHandler {
 public:
  static constexpr std::size_t max_object_size = json::object::max_size();
  static constexpr std::size_t max_array_size = json::array::max_size();
  static constexpr std::size_t max_key_size = json::string::max_size();
  static constexpr std::size_t max_string_size = json::string::max_size();

  FilteringHandler(json::value_stack& stack, const FieldFilter& filter, JsonLimits limits)
      : stack_(&stack), filter_(&filter), room_(limits.kept_values + 1), unique_keys_(limits.unique_keys) {}

  [[nodiscard]] bool overflowed() const { return room_ == 0; }
  [[nodiscard]] const std::optional<std::string>& repeated_key() const { return repeated_key_; }

  /// What has been read, with whatever an error left open closed.
  json::value finish() {
    if (awaiting_value_ || (open_.empty() && !has_root_)) {
      stack_->push_null();
      count_value();
    }
    skipped_depth_ = 0;
    while (!open_.empty()) end();
    return stack_->release();
  }

  bool on_key(string_view last, std::size_t /*size*/, ErrorCode& error) {
    return skipped_depth_ > 0 || choose_member(joined(last), error);
  }
  bool on_key_part(string_view part, std::size_t /*size*/, ErrorCode& /*error*/) {
    if (skipped_depth_ == 0) parts_ += part;
    return true;
  }
  bool on_string_part(string_view part, std::size_t /*size*/, ErrorCode& /*error*/) {
    if (wanted()) parts_ += part;
    return true;
  }
  bool on_string(string_view last, std::size_t /*size*/, ErrorCode& error) {
    return keep(error, [&] {
      stack_->push_string(joined(last));
      parts_.clear();
    });
  }
  bool on_int64(std::int64_t value, string_view /*text*/, ErrorCode& error) {
    return keep(error, [&] { stack_->push_int64(value); });
  }
  bool on_uint64(std::uint64_t value, string_view /*text*/, ErrorCode& error) {
    return keep(error, [&] { stack_->push_uint64(value); });
  }
  bool on_double(double value, string_view /*text*/, ErrorCode& error) {
    return keep(error, [&] { stack_->push_double(value); });
  }
  bool on_bool(bool value, ErrorCode& error) {
    return keep(error, [&] { stack_->push_bool(value); });
  }
  bool on_null(ErrorCode& error) {
    return keep(error, [&] { stack_->push_null(); });
  }
  bool on_object_begin(ErrorCode& error) { return begin(true, error); }
  bool on_array_begin(ErrorCode& error) { return begin(false, error); }
  bool on_object_end(std::size_t /*size*/, ErrorCode& /*error*/) { return end(); }
  bool on_array_end(std::size_t /*size*/, ErrorCode& /*error*/) { return end(); }

  static bool on_document_begin(ErrorCode& /*error*/) { return true; }
  static bool on_document_end(ErrorCode& /*error*/) { return true; }
  static bool on_number_part(string_view /*part*/, ErrorCode& /*error*/) { return true; }
  static bool on_comment_part(string_view /*part*/, ErrorCode& /*error*/) { return true; }
  static bool on_comment(string_view /*last*/, ErrorCode& /*error*/) { return true; }

 private:
  struct Open {
    const FieldFilter* filter;
    bool is_object;
    std::size_t values;
  };

  /// The filter is null throughout a member that is being skipped.
  [[nodiscard]] bool wanted() const { return filter_ != nullptr; }

  string_view joined(string_view last) { return parts_.empty() ? last : string_view(parts_ += last); }

  bool choose_member(std::string_view key, ErrorCode& error) {
    filter_ = open_.back().filter->for_member(key);
    if (unique_keys_ && !keys_.emplace(open_.size(), key).second) {
      repeated_key_ = key;
      error = json::error::syntax;
      return false;
    }
    awaiting_value_ = wanted();
    if (wanted()) stack_->push_key(key);
    parts_.clear();
    return true;
  }

  void count_value() {
    awaiting_value_ = false;
    has_root_ = true;
    if (!open_.empty()) ++open_.back().values;
  }

  /// Fails once too many values are kept.
  template <class Push>
  bool keep(ErrorCode& error, Push push) {
    if (!wanted()) return true;
    if (--room_ == 0) {
      error = json::error::object_too_large;
      return false;
    }
    count_value();
    push();
    return true;
  }

  bool begin(bool is_object, ErrorCode& error) {
    if (!wanted()) ++skipped_depth_;
    return keep(error, [&] { open_.push_back({filter_, is_object, 0}); });
  }

  bool end() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else {
      close();
    }
    return true;
  }

  void close() {
    if (unique_keys_) keys_.erase(keys_.lower_bound({open_.size(), ""}), keys_.end());
    if (open_.back().is_object) {
      stack_->push_object(open_.back().values);
    } else {
      stack_->push_array(open_.back().values);
    }
    open_.pop_back();
    if (!open_.empty()) filter_ = open_.back().filter;
  }

  json::value_stack* stack_;
  const FieldFilter* filter_;  // for the next value
  std::size_t room_;
  std::size_t skipped_depth_ = 0;
  bool awaiting_value_ = false;  // a key is on the stack
  bool has_root_ = false;
  boost::container::small_vector<Open, 16> open_;
  std::string parts_;
  bool unique_keys_;
  std::set<std::pair<std::size_t, std::string>> keys_;  // of the open objects, by depth
  std::optional<std::string> repeated_key_;
};

}  // namespace

ParsedJson parse_json(std::string_view text, const FieldFilter& filter, JsonLimits limits, json::storage_ptr storage) {
  alignas(json::value) std::array<unsigned char, 4096> scratch;
  json::value_stack stack({}, scratch.data(), scratch.size());
  stack.reset(std::move(storage));
  json::parse_options options;
  options.max_depth = limits.depth;
  json::basic_parser<FilteringHandler> parser(options, stack, filter, limits);
  ErrorCode error;
  const auto read = parser.write_some(false, text.data(), text.size(), error);

  ParsedJson parsed{parser.handler().finish(), {}, read, !error && read < text.size()};
  if (const auto& key = parser.handler().repeated_key()) {
    parsed.error = fmt::format("the key \"{}\" is given twice", excerpt(*key));
  } else if (parser.handler().overflowed()) {
    parsed.error = fmt::format("the JSON has more than {} fields that matter", limits.kept_values);
  } else if (error == json::error::too_deep) {
    parsed.error = fmt::format("the JSON is nested deeper than {} levels", limits.depth);
  } else if (error || read < text.size()) {
    parsed.error = fmt::format("broken JSON at byte {}: {}", read, error ? error.message() : "text after the end");
  }
  return parsed;
}

}  // namespace gpugate
