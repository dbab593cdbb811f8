#include "base/skim.hpp"

#include <bit>
#include <boost/endian/conversion.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/value_stack.hpp>
#include <cstring>

#include "base/text.hpp"

namespace gpugate {
namespace {

constexpr std::size_t longest_text = std::size_t{64} << 10U;
constexpr std::size_t deepest_text = 64;

/// A place in text that is followed by a block of NULs, at which every scan stops. Null once we have given up.
using At = const char*;
using Block [[gnu::vector_size(16)]] = signed char;

/// The position of the first byte that is set, or the block's size.
inline int first_set(Block flags) {
#ifdef __SSE2__
  using Bytes [[gnu::vector_size(16)]] = char;
  return std::countr_zero(static_cast<std::uint16_t>(__builtin_ia32_pmovmskb128(std::bit_cast<Bytes>(flags))));
#else
  const auto [front, back] = std::bit_cast<std::array<std::uint64_t, 2>>(flags);
  const auto first_in = [](std::uint64_t half) { return std::countr_zero(boost::endian::little_to_native(half)) / 8; };
  return front != 0 ? first_in(front) : 8 + first_in(back);
#endif
}

/// The next quote, backslash, control character or byte that is not ASCII.
inline At past_plain_text(At at) {
  for (;; at += sizeof(Block)) {
    Block block;
    std::memcpy(&block, at, sizeof block);
    const int stop = first_set((block == '"') | (block == '\\') | (block < ' '));
    if (stop < 16) return at + stop;
  }
}

bool take_comma(At& at) {
  if (*at != ',') return false;
  ++at;
  return true;
}

/// Only the simplest spelling, with no sign or leading zero.
std::optional<std::int64_t> plain_number(std::string_view text) {
  return text.size() > 1 && text.front() == '0' ? std::nullopt : parse_digits(text);
}

/// If the item opens with a name that its list has no use for, the end of that name.
At past_unwanted_name(At item, const Sieve& list) {
  constexpr std::string_view opening = R"({"name":")";
  static_assert(opening.size() < sizeof(Block));
  if (list.item_names.empty() || std::string_view(item, opening.size()) != opening) return nullptr;
  const auto* name = item + opening.size();
  const auto* end = past_plain_text(name);
  return *end == '"' && !includes(list.item_names, std::string_view(name, end)) ? end + 1 : nullptr;
}

/// Reads brackets and plain tokens itself, and hands any other token to Boost.JSON. With `keep` false it only checks,
/// and looks at no sieve.
class Skimmer {
 public:
  Skimmer(json::value_stack& stack, std::size_t kept_values) : stack_(&stack), room_(kept_values) {}

  template <bool keep>
  [[gnu::always_inline]] At value(At at, const Sieve* sieve, std::size_t depth) {
    if (keep && room_-- == 0) return nullptr;
    if (*at == '"') return string<keep>(at);
    if (*at != '{' && *at != '[') return word(at, keep);
    if (depth == 0) return nullptr;
    if (!keep && at[0] == '{' && at[1] == '}') return at + 2;  // half of managedFields' values
    return *at == '{' ? members<keep>(at + 1, sieve, depth - 1) : items<keep>(at + 1, sieve, depth - 1);
  }

 private:
  template <bool keep>
  At members(At at, const Sieve* sieve, std::size_t depth) {
    std::size_t kept = 0;
    for (bool more = *at != '}'; more; more = take_comma(at)) {
      if (*at != '"') return nullptr;
      const Sieve* inner = nullptr;
      at = keep ? key(at, *sieve, inner) : string<false>(at);
      if (at == nullptr || *at != ':') return nullptr;
      if (inner != nullptr) ++kept;
      at = inner != nullptr ? value<true>(at + 1, inner, depth) : value<false>(at + 1, nullptr, depth);
      if (at == nullptr) return nullptr;
    }
    if (*at != '}') return nullptr;
    if (keep) stack_->push_object(kept);
    return at + 1;
  }

  template <bool keep>
  At items(At at, const Sieve* sieve, std::size_t depth) {
    std::size_t count = 0;
    for (bool more = *at != ']'; more; more = take_comma(at)) {
      const auto* rest = keep && depth > 0 ? past_unwanted_name(at, *sieve) : nullptr;
      at = rest != nullptr ? pass_over(rest, depth - 1) : value<keep>(at, sieve, depth);
      if (at == nullptr) return nullptr;
      ++count;
    }
    if (*at != ']') return nullptr;
    if (keep) stack_->push_array(count);
    return at + 1;
  }

  /// The rest of an item that is of no use, unless a second name would make it another.
  At pass_over(At at, std::size_t depth) {
    while (at != nullptr && take_comma(at)) {
      if (*at != '"') return nullptr;
      const auto* end = past_plain_text(at + 1);
      if (end[0] != '"' || end[1] != ':' || std::string_view(at + 1, end) == "name") return nullptr;
      at = value<false>(end + 2, nullptr, depth);
    }
    if (at == nullptr || *at != '}') return nullptr;
    stack_->push_null();
    return at + 1;
  }

  At key(At at, const Sieve& sieve, const Sieve*& inner) {
    const auto* end = past_plain_text(at + 1);
    if (*end != '"') return nullptr;
    const std::string_view name(at + 1, end);
    inner = sieve.for_member(name);
    if (inner != nullptr) stack_->push_key(name);
    return end + 1;
  }

  template <bool keep>
  [[gnu::always_inline]] At string(At at) {
    const auto* end = past_plain_text(at + 1);
    // The keys of managedFields are full of escaped quotes.
    while (!keep && end[0] == '\\' && end[1] == '"') end = past_plain_text(end + 2);
    if (*end != '"') return odd_string(at, end, keep);
    if (keep) stack_->push_string(std::string_view(at + 1, end));
    return end + 1;
  }

  At odd_string(At at, At end, bool keep) {
    for (; *end != '"'; end = past_plain_text(end + 1)) {
      if (*end == '\\') ++end;
      if (*end == '\0') return nullptr;
    }
    return hand_over(at, end + 1, keep);
  }

  /// A number, true, false or null.
  At word(At at, bool keep) {
    const auto* end = at;
    while (*end > ' ' && *end != ',' && *end != '}' && *end != ']') ++end;
    const std::string_view text(at, end);
    if (text == "null") {
      if (keep) stack_->push_null();
    } else if (text == "true" || text == "false") {
      if (keep) stack_->push_bool(text == "true");
    } else if (const auto number = plain_number(text)) {
      if (keep) stack_->push_int64(*number);
    } else {
      return hand_over(at, end, keep);
    }
    return end;
  }

  At hand_over(At at, At end, bool keep) {
    boost::system::error_code error;
    const auto token = json::parse(std::string_view(at, end), error);
    if (error) return nullptr;
    if (!keep) return end;
    // How Boost.JSON rounds a long fraction depends on what follows it.
    if (token.is_double()) return nullptr;
    if (token.is_string()) stack_->push_string(token.get_string());
    if (token.is_int64()) stack_->push_int64(token.get_int64());
    if (token.is_uint64()) stack_->push_uint64(token.get_uint64());
    return end;
  }

  json::value_stack* stack_;
  std::size_t room_;
};

}  // namespace

std::optional<json::value> skim(std::string_view text, const Sieve& sieve, SieveLimits limits,
                                const json::storage_ptr& storage) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.size() > longest_text || limits.unique_keys) return std::nullopt;
  std::array<char, longest_text + sizeof(Block)> padded;
  auto* const end = std::ranges::copy(text, padded.data()).out;
  std::fill_n(end, sizeof(Block), '\0');

  alignas(json::value) std::array<unsigned char, 4096> scratch;
  json::value_stack stack({}, scratch.data(), scratch.size());
  stack.reset(storage);
  const auto depth = std::min(limits.depth, deepest_text);
  const auto* at = Skimmer(stack, limits.kept_values).value<true>(padded.data(), &sieve, depth);
  if (at == nullptr || at != end) return std::nullopt;
  return stack.release();
}

}  // namespace gpugate
