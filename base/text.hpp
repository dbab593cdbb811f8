#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpugate {

std::string_view trim(std::string_view text);

std::string first_line(std::string_view text);

/// Every piece between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The trimmed, non-empty items of a comma list.
std::vector<std::string> comma_items(std::string_view text);

bool contains_ignoring_case(std::string_view text, std::string_view part);

/// Whether the text has every word of `wanted`. Words are runs of letters and digits, in either case.
bool has_words(std::string_view text, std::string_view wanted);

/// A shell pattern, in either case.
bool matches_glob(const std::string& pattern, const std::string& text);

/// What the pattern's one * stands for in the text, or nothing if it has none. Empty if they do not match.
std::optional<std::string_view> match_wildcard(std::string_view pattern, std::string_view text);

/// Decimal digits and nothing else; empty if the number does not fit.
std::optional<std::int64_t> parse_digits(std::string_view text);

/// The spellings that Go's strconv.ParseBool accepts.
std::optional<bool> parse_go_bool(std::string_view text);

/// The closest of `known`, if it is at most `max_edits` away. Case is ignored.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> known, std::size_t max_edits);

/// One line that is safe on a terminal: control characters and broken UTF-8 are written as escapes.
std::string printable(std::string_view text);

/// Someone else's text for use inside a message: printable, and cut if long.
std::string excerpt(std::string_view text);

/// "1 GPU", "2 GPUs".
std::string counted(std::int64_t count, std::string_view noun);

std::string base64_encode(std::string_view bytes);
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace gpugate
