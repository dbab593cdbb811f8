#include "base/sieve.hpp"

#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>
#include <optional>

#include "base/text.hpp"

namespace gpugate {
namespace {

using json::string_view;
using ErrorCode = boost::system::error_code;

/// Boost.JSON's event handler. Inside a member that is not wanted, it only counts brackets.
class Sifter {
 public:
  static constexpr std::size_t max_object_size = json::object::max_size();
  static constexpr std::size_t max_array_size = json::array::max_size();
  static constexpr std::size_t max_key_size = json::string::max_size();
  static constexpr std::size_t max_string_size = json::string::max_size();

  Sifter(json::value& root, const Sieve& sieve, SieveLimits limits)
      : root_(&root), sieve_(&sieve), room_(limits.kept_values + 1), unique_keys_(limits.unique_keys) {
    constexpr std::size_t usual_depth = 16;
    open_.reserve(usual_depth);
  }

  [[nodiscard]] bool overflowed() const { return room_ == 0; }
  [[nodiscard]] const std::optional<std::string>& repeated_key() const { return repeated_key_; }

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
    if (!wanted()) return true;
    const bool stored = store(joined(last), error);
    parts_.clear();
    return stored;
  }
  bool on_int64(std::int64_t value, string_view /*text*/, ErrorCode& error) { return !wanted() || store(value, error); }
  bool on_uint64(std::uint64_t value, string_view /*text*/, ErrorCode& error) {
    return !wanted() || store(value, error);
  }
  bool on_double(double value, string_view /*text*/, ErrorCode& error) { return !wanted() || store(value, error); }
  bool on_bool(bool value, ErrorCode& error) { return !wanted() || store(value, error); }
  bool on_null(ErrorCode& error) { return !wanted() || store(nullptr, error); }
  bool on_object_begin(ErrorCode& error) { return begin<json::object>(error); }
  bool on_array_begin(ErrorCode& error) { return begin<json::array>(error); }
  bool on_object_end(std::size_t /*size*/, ErrorCode& /*error*/) { return end(); }
  bool on_array_end(std::size_t /*size*/, ErrorCode& /*error*/) { return end(); }

  static bool on_document_begin(ErrorCode& /*error*/) { return true; }
  static bool on_document_end(ErrorCode& /*error*/) { return true; }
  static bool on_number_part(string_view /*part*/, ErrorCode& /*error*/) { return true; }
  static bool on_comment_part(string_view /*part*/, ErrorCode& /*error*/) { return true; }
  static bool on_comment(string_view /*last*/, ErrorCode& /*error*/) { return true; }

 private:
  struct Open {
    json::value* container;
    const Sieve* sieve;
  };

  [[nodiscard]] bool wanted() const { return skipped_depth_ == 0 && sieve_ != nullptr; }

  string_view joined(string_view last) { return parts_.empty() ? last : string_view(parts_ += last); }

  bool choose_member(std::string_view key, ErrorCode& error) {
    const auto [container, parent] = open_.back();
    sieve_ = parent->members.empty() ? parent : nullptr;
    for (const auto& member : parent->members) {
      if (member.key == key) sieve_ = &member;
    }
    if (sieve_ != nullptr) {
      const auto [member, is_new] = container->get_object().emplace(key, nullptr);
      member_ = &member->value();
      if (unique_keys_ && !is_new) {
        repeated_key_ = key;
        error = json::error::syntax;
        return false;
      }
    }
    parts_.clear();
    return true;
  }

  /// Where the next value goes; null once too many are kept.
  json::value* next_slot(ErrorCode& error) {
    if (--room_ == 0) {
      error = json::error::object_too_large;
      return nullptr;
    }
    if (open_.empty()) return root_;
    auto* list = open_.back().container->if_array();
    return list != nullptr ? &list->emplace_back(nullptr) : member_;
  }

  template <class Value>
  bool store(Value value, ErrorCode& error) {
    auto* slot = next_slot(error);
    if (slot != nullptr) *slot = value;
    return slot != nullptr;
  }

  template <class Container>
  bool begin(ErrorCode& error) {
    if (!wanted()) {
      ++skipped_depth_;
      return true;
    }
    auto* slot = next_slot(error);
    if (slot == nullptr) return false;
    if constexpr (std::is_same_v<Container, json::object>) {
      constexpr std::size_t usual_members = 6;
      slot->emplace_object().reserve(sieve_->members.empty() ? 2 : std::min(sieve_->members.size(), usual_members));
    } else {
      slot->emplace_array();
    }
    open_.push_back({slot, sieve_});
    return true;
  }

  bool end() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else {
      open_.pop_back();
      if (!open_.empty()) sieve_ = open_.back().sieve;
    }
    return true;
  }

  json::value* root_;
  json::value* member_ = nullptr;
  const Sieve* sieve_;  // for the next value; null if that value is not wanted
  std::size_t room_;
  bool unique_keys_;
  std::optional<std::string> repeated_key_;
  std::size_t skipped_depth_ = 0;
  std::vector<Open> open_;
  std::string parts_;
};

}  // namespace

Sifted sift(std::string_view text, const Sieve& sieve, SieveLimits limits, json::storage_ptr storage) {
  Sifted sifted{json::value(std::move(storage)), {}};
  json::parse_options options;
  options.max_depth = limits.depth;
  json::basic_parser<Sifter> parser(options, sifted.value, sieve, limits);
  ErrorCode error;
  const auto read = parser.write_some(false, text.data(), text.size(), error);
  sifted.bytes_read = read;
  sifted.more_follows = !error && read < text.size();
  if (const auto& key = parser.handler().repeated_key()) {
    sifted.error = fmt::format("the key \"{}\" is given twice", excerpt(*key));
  } else if (parser.handler().overflowed()) {
    sifted.error = fmt::format("the JSON has more than {} fields that matter", limits.kept_values);
  } else if (error == json::error::too_deep) {
    sifted.error = fmt::format("the JSON is nested deeper than {} levels", limits.depth);
  } else if (error || read < text.size()) {
    sifted.error = fmt::format("broken JSON at byte {}: {}", read, error ? error.message() : "text after the end");
  }
  return sifted;
}

}  // namespace gpugate
