#include "devices/request/card_selector.hpp"

#include <set>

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

struct CardSelector::Wishes {
  using List = std::optional<std::set<std::string>>;  // empty: the annotation sets no limit

  List types, no_types, uuids, no_uuids;
  std::optional<std::string> mode{};
  bool exact_mode = false;
  std::map<std::string, bool> judged_models{};  // the lists can be long, and the models are few

  bool accepts_model(const std::string& model) {
    if (!types && !no_types) return true;
    const auto [judged, is_new] = judged_models.try_emplace(model);
    if (is_new) judged->second = (!types || names_model(*types, model)) && !(no_types && names_model(*no_types, model));
    return judged->second;
  }
};

CardSelector::CardSelector(const StringMap& annotations, const SelectorKeys& keys) {
  if (annotations.empty()) return;
  if (const auto* text = annotations.find(keys.numa_bind)) numa_bind_ = parse_go_bool(*text).value_or(false);
  Wishes wishes{read_list(annotations, keys.use_type, keys.literal),
                read_list(annotations, keys.no_use_type, keys.literal), read_list(annotations, keys.use_uuid, false),
                read_list(annotations, keys.no_use_uuid, false)};
  wishes.exact_mode = keys.literal;
  if (keys.literal && wishes.types) wishes.no_types.reset();
  if (const auto* mode = annotations.find(keys.mode)) wishes.mode = *mode;
  if (wishes.types || wishes.no_types || wishes.uuids || wishes.no_uuids || wishes.mode) {
    wishes_ = std::make_shared<Wishes>(std::move(wishes));
  }
}

bool CardSelector::meets_wishes(const Card& card) const {
  if (!wishes_->accepts_model(card.model)) return false;
  const auto& mode = wishes_->mode;
  if (!mode || card.mode.empty()) return true;
  return wishes_->exact_mode ? *mode == card.mode : mode->find(card.mode) != std::string::npos;
}

bool CardSelector::accepts_id(const std::string& id) const {
  if (!wishes_) return true;
  const auto& wanted = wishes_->uuids;
  const auto& unwanted = wishes_->no_uuids;
  return (!wanted || wanted->contains(id)) && !(unwanted && unwanted->contains(id));
}

void CardSelector::ignore_ids() {
  if (!names_ids()) return;
  wishes_->uuids.reset();
  wishes_->no_uuids.reset();
  is_partial_ = true;
}

bool CardSelector::names_ids() const { return wishes_ && (wishes_->uuids || wishes_->no_uuids); }

bool CardSelector::lists_ids() const { return wishes_ && wishes_->uuids; }

std::vector<std::string> CardSelector::wanted_models() const {
  if (!wishes_) return {};
  const auto& types = wishes_->types;
  return types ? std::vector(types->begin(), types->end()) : std::vector<std::string>();
}

std::vector<std::string> CardSelector::named_ids() const {
  std::vector<std::string> ids;
  if (!wishes_) return ids;
  for (const auto* list : {&wishes_->uuids, &wishes_->no_uuids}) {
    if (*list) ids.insert(ids.end(), (*list)->begin(), (*list)->end());
  }
  return ids;
}

}  // namespace gpugate::devices
