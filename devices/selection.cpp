#include "devices/selection.hpp"

#include "base/text.hpp"

namespace gpugate::devices {
namespace {

std::optional<std::set<std::string>> read_list(const StringMap& annotations, const std::vector<std::string>& keys,
                                               bool literal) {
  std::optional<std::set<std::string>> list;
  for (const auto& key : keys) {
    const auto* text = annotations.find(key);
    if (text == nullptr || (!literal && trim(*text).empty())) continue;
    if (!list) list.emplace();
    for (const auto piece : split(*text, ',')) {
      if (literal || !trim(piece).empty()) list->emplace(literal ? piece : trim(piece));
    }
  }
  return list;
}

bool names_model(const std::set<std::string>& parts, const std::string& model) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return contains_ignoring_case(model, part); });
}

}  // namespace

Selection::Selection(const StringMap& annotations, const SelectorKeys& keys)
    : types_(read_list(annotations, keys.use_type, keys.literal)),
      no_types_(read_list(annotations, keys.no_use_type, keys.literal)),
      uuids_(read_list(annotations, keys.use_uuid, false)),
      no_uuids_(read_list(annotations, keys.no_use_uuid, false)),
      exact_mode_(keys.literal),
      numa_bind_(parse_go_bool(annotations.value(keys.numa_bind)).value_or(false)) {
  if (keys.literal && types_) no_types_.reset();
  if (const auto* mode = annotations.find(keys.mode)) mode_ = *mode;
}

bool Selection::accepts_model(const std::string& model) const {
  const auto [judged, is_new] = judged_models_.try_emplace(model);
  if (is_new)
    judged->second = (!types_ || names_model(*types_, model)) && !(no_types_ && names_model(*no_types_, model));
  return judged->second;
}

bool Selection::accepts_mode(const std::string& wanted, const std::string& mode) const {
  return mode.empty() || (exact_mode_ ? wanted == mode : wanted.find(mode) != std::string::npos);
}

bool Selection::accepts_id(const std::string& id) const {
  return (!uuids_ || uuids_->contains(id)) && !(no_uuids_ && no_uuids_->contains(id));
}

std::vector<std::string> Selection::named_ids() const {
  std::vector<std::string> ids;
  if (uuids_) ids.assign(uuids_->begin(), uuids_->end());
  if (no_uuids_) ids.insert(ids.end(), no_uuids_->begin(), no_uuids_->end());
  return ids;
}

}  // namespace gpugate::devices
