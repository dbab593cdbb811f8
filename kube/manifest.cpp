#include "kube/manifest.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"

namespace gpugate::kube {
namespace {

namespace fs = std::filesystem;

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

std::vector<Field> objects_in(const Document& document) {
  std::vector<Field> found;
  document.located([&] { collect_objects(document.root(), found); });
  return found;
}

void for_each_document(const std::vector<std::string>& paths, std::istream& input,
                       const std::function<void(Document)>& visit) {
  const auto visit_all = [&](std::string bytes, const std::string& name) {
    for (auto& document : parse_documents(std::move(bytes), name)) {
      inherit_type(document.json());
      visit(std::move(document));
    }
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
