#include "kube/manifest.hpp"

#include <fmt/format.h>

#include <boost/nowide/utf/convert.hpp>
#include <filesystem>

#include "base/files.hpp"
#include "base/sieve.hpp"
#include "base/text.hpp"
#include "kube/yaml.hpp"

namespace gpugate::kube {
namespace {

namespace fs = std::filesystem;

int line_at(std::string_view text, std::size_t offset) {
  return static_cast<int>(std::ranges::count(text.substr(0, offset), '\n')) + 1;
}

std::string to_utf8(std::string bytes) {
  const bool little_endian = bytes.starts_with("\xff\xfe");
  if (little_endian || bytes.starts_with("\xfe\xff")) {
    std::u16string units;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
      const unsigned first = static_cast<unsigned char>(bytes[i]);
      const unsigned second = static_cast<unsigned char>(bytes[i + 1]);
      units += static_cast<char16_t>(little_endian ? (second << 8U) | first : (first << 8U) | second);
    }
    bytes = boost::nowide::utf::convert_string<char>(std::to_address(units.begin()), std::to_address(units.end()));
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  if (const auto nul = bytes.find('\0'); nul != std::string::npos) {
    throw SyntaxError(line_at(bytes, nul), "this is not text in UTF-8, or in UTF-16 with a byte order mark");
  }
  return bytes;
}

/// One value, or several in a row as `jq` writes them.
std::vector<json::value> parse_json(std::string_view text) {
  constexpr SieveLimits limits{.depth = deepest_nesting, .kept_values = 100'000'000, .unique_keys = true};
  std::vector<json::value> values;
  for (std::size_t at = 0; at < text.size();) {
    auto sifted = sift(text.substr(at), {}, limits);
    at += sifted.bytes_read;
    if (!sifted.error.empty() && !sifted.more_follows) throw SyntaxError(line_at(text, at), sifted.error);
    values.push_back(std::move(sifted.value));
  }
  return values;
}

std::vector<json::value> parse_values(const std::string& text, const std::string& name) {
  if (!trim(text).starts_with('{') && !trim(text).starts_with('[')) return parse_yaml(text);
  try {
    return parse_json(text);
  } catch (const SyntaxError&) {
    // YAML may open with a bracket too, but it would make sense of a broken JSON file where none was meant.
    if (name.ends_with(".json")) throw;
  }
  return parse_yaml(text);
}

void collect_objects(const Field& field, std::vector<Field>& objects) {
  const bool is_list = field.is_list() || (field["kind"].scalar().ends_with("List") && !field["spec"].present());
  if (!is_list) {
    static_cast<void>(field.required("kind"));
    objects.push_back(field);
    return;
  }
  for (const auto& item : (field.is_list() ? field : field["items"]).items()) {
    if (item.present()) collect_objects(item, objects);
  }
}

std::vector<fs::path> files_under(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(path); entry != fs::recursive_directory_iterator(); ++entry) {
    const auto extension = entry->path().extension();
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && (extension == ".yaml" || extension == ".yml" || extension == ".json")) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) throw std::runtime_error(path.string() + ": no .yaml, .yml or .json file is in this folder");
  std::ranges::sort(files);
  return files;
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

std::vector<Field> Document::objects() const {
  std::vector<Field> found;
  located([&] { collect_objects(root(), found); });
  return found;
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

void for_each_document(const std::vector<std::string>& paths, std::istream& input,
                       const std::function<void(Document)>& visit) {
  const auto visit_all = [&](std::string bytes, const std::string& name) {
    for (auto& document : parse_documents(std::move(bytes), name)) visit(std::move(document));
  };
  for (const auto& path : paths) {
    if (path == "-") {
      visit_all(read_stream(input, "<stdin>"), "<stdin>");
      continue;
    }
    for (const auto& file : files_under(path)) visit_all(read_file(file), file.string());
  }
}

}  // namespace gpugate::kube
