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

/// A mistake here would otherwise look like a kind that is simply not judged.
void check_type(const Field& object) {
  const auto kind = object.required("kind");
  const auto api_version = object.required("apiVersion");
  const auto is_letter_or_digit = [](unsigned char c) { return std::isalnum(c) != 0; };
  const auto is_small = [](unsigned char c) { return std::islower(c) != 0; };
  // Only a custom kind may be an acronym.
  const bool shouted = api_version == "v1" && std::ranges::none_of(kind, is_small);
  if (is_small(static_cast<unsigned char>(kind.front())) || shouted || !std::ranges::all_of(kind, is_letter_or_digit)) {
    object["kind"].fail(fmt::format("expected a name such as Pod or StatefulSet, found \"{}\"", excerpt(kind)));
  }
  if (api_version != "v1" && api_version.find('/') == std::string::npos) {
    object["apiVersion"].fail(fmt::format("expected v1 or GROUP/VERSION, found \"{}\"", excerpt(api_version)));
  }
}

void collect_objects(const Field& field, std::vector<Field>& objects) {
  const bool is_list = field.is_list() || (field["kind"].scalar().ends_with("List") && !field["spec"].present());
  if (!is_list) {
    check_type(field);
    objects.push_back(field);
    return;
  }
  for (const auto& item : (field.is_list() ? field : field["items"]).items()) {
    if (item.present()) collect_objects(item, objects);
  }
}

/// The items of a PodList, as the API server writes it, do not repeat their type.
void inherit_type(json::value& document) {
  constexpr std::string_view suffix = "List";
  auto* list = document.if_object();
  if (list == nullptr || !list->contains("kind") || !list->contains("apiVersion") || !list->contains("items")) return;
  const std::string_view kind = list->at("kind").is_string() ? list->at("kind").get_string() : std::string_view();
  if (kind == suffix || !kind.ends_with(suffix) || !list->at("items").is_array()) return;
  for (auto& item : list->at("items").get_array()) {
    if (!item.is_object()) continue;
    item.get_object().emplace("kind", kind.substr(0, kind.size() - suffix.size()));
    item.get_object().emplace("apiVersion", list->at("apiVersion"));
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
      inherit_type(values[i]);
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
