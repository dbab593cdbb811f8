#include "base/text.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <openssl/evp.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <charconv>
#include <numeric>

namespace gpugate {
namespace {

constexpr std::string_view whitespace = " \t\r\n";

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool same_letter(char a, char b) { return lower(a) == lower(b); }

bool is_in_word(char c) { return (lower(c) >= 'a' && lower(c) <= 'z') || (c >= '0' && c <= '9'); }

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t start = 0, end = word.size(); end <= text.size(); ++start, ++end) {
    if (!same_letter(text[start], word.front()) ||
        !std::ranges::equal(text.substr(start, word.size()), word, same_letter))
      continue;
    if ((start == 0 || !is_in_word(text[start - 1])) && (end == text.size() || !is_in_word(text[end]))) return true;
  }
  return false;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// How many bytes the printable character at the front takes; 0 if there is none.
std::size_t printable_length(std::string_view text) {
  namespace utf = boost::nowide::utf;
  const auto* end = text.begin();
  const auto code = utf::utf_traits<char>::decode(end, text.end());
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool steers_terminal = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !utf::is_valid_codepoint(code) || is_control || steers_terminal ? 0
                                                                         : static_cast<std::size_t>(end - text.begin());
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(whitespace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(whitespace) - first + 1);
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string> comma_items(std::string_view text) {
  std::vector<std::string> items;
  for (const auto piece : split(text, ',')) {
    if (const auto item = trim(piece); !item.empty()) items.emplace_back(item);
  }
  return items;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return part.empty() || !std::ranges::search(text, part, same_letter).empty();
}

bool has_words(std::string_view text, std::string_view wanted) {
  while (!wanted.empty()) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(wanted, is_in_word) - wanted.begin());
    if (size > 0 && !has_word(text, wanted.substr(0, size))) return false;
    wanted.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return true;
}

bool matches_glob(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

std::optional<std::string_view> match_wildcard(std::string_view pattern, std::string_view text) {
  const auto star = pattern.find('*');
  if (star == std::string_view::npos) return text == pattern ? std::optional(std::string_view()) : std::nullopt;
  const bool matches = text.size() + 1 >= pattern.size() && text.starts_with(pattern.substr(0, star)) &&
                       text.ends_with(pattern.substr(star + 1));
  return matches ? std::optional(text.substr(star, text.size() + 1 - pattern.size())) : std::nullopt;
}

std::optional<std::int64_t> parse_digits(std::string_view text) {
  if (text.empty() || text.front() == '-') return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::optional<bool> parse_go_bool(std::string_view text) {
  for (const std::string_view yes : {"1", "t", "T", "true", "True", "TRUE"}) {
    if (text == yes) return true;
  }
  for (const std::string_view no : {"0", "f", "F", "false", "False", "FALSE"}) {
    if (text == no) return false;
  }
  return std::nullopt;
}

std::optional<std::string> nearest(std::string_view word, std::span<const std::string> known, std::size_t max_edits) {
  std::optional<std::string> best;
  std::size_t to_beat = max_edits + 1;
  for (const auto& candidate : known) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >= to_beat) continue;
    if (const auto distance = edit_distance(word, candidate); distance < to_beat) {
      best = candidate;
      to_beat = distance;
    }
  }
  return best;
}

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto length = printable_length(text);
    if (length > 0) {
      out += text.substr(0, length);
    } else if (text.front() == '\n') {
      out += "\\n";
    } else {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 120;
  return text.size() <= longest ? printable(text) : printable(text.substr(0, longest)) + "...";
}

std::string counted(std::int64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return whitespace.find(c) != std::string_view::npos; });
  std::string bytes(packed.size(), '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(packed.data()), static_cast<int>(packed.size()));
  if (size < 0) return std::nullopt;
  // OpenSSL counts the padding as zero bytes.
  const std::size_t padding = (packed.ends_with("=") ? 1U : 0U) + (packed.ends_with("==") ? 1U : 0U);
  if (static_cast<std::size_t>(size) < padding) return std::nullopt;
  bytes.resize(static_cast<std::size_t>(size) - padding);
  return bytes;
}

}  // namespace gpugate
