#include "base/yaml/document.hpp"

#include <fmt/format.h>

#include <boost/endian/arithmetic.hpp>
#include <boost/nowide/utf/convert.hpp>

#include "base/json/parse.hpp"
#include "base/text.hpp"
#include "base/yaml/yaml.hpp"

namespace gpugate {
namespace {

int line_at(std::string_view text, std::size_t offset) {
  return static_cast<int>(std::ranges::count(text.substr(0, offset), '\n')) + 1;
}

template <class Unit>
std::string from_utf16(std::string_view bytes) {
  const std::span units(reinterpret_cast<const Unit*>(bytes.data()), bytes.size() / sizeof(Unit));
  return boost::nowide::utf::convert_string<char>(std::to_address(units.begin()), std::to_address(units.end()));
}

/// As in YAML, a byte order mark names the encoding, and with none it is UTF-8.
std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xff\xfe")) bytes = from_utf16<boost::endian::little_uint16_t>(bytes);
  if (bytes.starts_with("\xfe\xff")) bytes = from_utf16<boost::endian::big_uint16_t>(bytes);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  // YAML counts a lone carriage return as a line end, but yaml-cpp does not.
  for (auto at = bytes.find('\r'); at != std::string::npos; at = bytes.find('\r', at + 1)) {
    if (bytes[at + 1] != '\n') bytes[at] = '\n';
  }
  if (const auto nul = bytes.find('\0'); nul != std::string::npos) {
    throw SyntaxError(line_at(bytes, nul), "this is not text in UTF-8, or in UTF-16 with a byte order mark");
  }
  return bytes;
}

/// One value, or several in a row as `jq` writes them.
std::vector<json::value> parse_json_stream(std::string_view text) {
  constexpr JsonLimits limits{.depth = deepest_nesting, .kept_values = 100'000'000, .unique_keys = true};
  std::vector<json::value> values;
  for (std::size_t at = 0; at < text.size();) {
    auto parsed = parse_json(text.substr(at), {}, limits);
    at += parsed.bytes_read;
    if (!parsed.error.empty() && !parsed.more_follows) throw SyntaxError(line_at(text, at), parsed.error);
    values.push_back(std::move(parsed.value));
  }
  return values;
}

std::vector<json::value> parse_values(const std::string& text, const std::string& name) {
  if (!trim(text).starts_with('{') && !trim(text).starts_with('[')) return parse_yaml(text);
  try {
    return parse_json_stream(text);
  } catch (const SyntaxError& json_error) {
    // YAML may open with a bracket too, but it would make sense of a broken JSON file where none was meant.
    if (name.ends_with(".json")) throw;
    try {
      return parse_yaml(text);
    } catch (const SyntaxError& yaml_error) {
      if (yaml_error.line() > json_error.line() || !trim(trim(text).substr(1)).starts_with('"')) throw;
    }
    throw;
  }
}

}  // namespace

void Document::located(const std::function<void()>& work, const Field& base) const {
  try {
    work();
  } catch (const FieldError& error) {
    auto path = base.path();
    path.insert(path.end(), error.path().begin(), error.path().end());
    throw std::runtime_error(
        fmt::format("{}:{}: {}", source_->name, find_line(source_->text, index_, path), error.what()));
  }
}

std::vector<Document> parse_documents(std::string bytes, const std::string& name) {
  try {
    const auto source = std::make_shared<const Document::Source>(Document::Source{name, to_utf8(std::move(bytes))});
    auto values = parse_values(source->text, name);
    std::vector<Document> documents;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!values[i].is_null()) documents.emplace_back(source, i, std::move(values[i]));
    }
    return documents;
  } catch (const SyntaxError& error) {
    throw std::runtime_error(fmt::format("{}:{}: {}", name, error.line(), error.what()));
  }
}

Document parse_single(std::string bytes, const std::string& name) {
  auto documents = parse_documents(std::move(bytes), name);
  if (documents.empty()) return {std::make_shared<const Document::Source>(Document::Source{name, {}}), 0, nullptr};
  if (documents.size() > 1)
    documents[1].located([&] { documents[1].root().fail("a second document; only one is allowed"); });
  return std::move(documents.front());
}

}  // namespace gpugate
