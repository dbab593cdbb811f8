#pragma once

#include <optional>
#include <set>

#include "devices/profile.hpp"

namespace gpugate::devices {

/// The cards that a pod's annotations let it use.
class Selection {
 public:
  Selection() = default;
  Selection(const StringMap& annotations, const SelectorKeys& keys);

  [[nodiscard]] bool accepts(const Card& card) const {
    return ((!types_ && !no_types_) || accepts_model(card.model)) && (!mode_ || accepts_mode(*mode_, card.mode));
  }
  [[nodiscard]] bool accepts_id(const std::string& id) const;
  /// Whether only the listed cards will do.
  [[nodiscard]] bool lists_ids() const { return uuids_.has_value(); }
  /// Every id that the pod names, wanted or not.
  [[nodiscard]] std::vector<std::string> named_ids() const;
  [[nodiscard]] bool numa_bind() const { return numa_bind_; }

 private:
  using List = std::optional<std::set<std::string>>;  // empty: the annotation sets no limit

  [[nodiscard]] bool accepts_model(const std::string& model) const;
  [[nodiscard]] bool accepts_mode(const std::string& wanted, const std::string& mode) const;

  // The lists can be long and the models are few. This makes a Selection one thread's at a time.
  mutable std::map<std::string, bool> judged_models_;
  List types_, no_types_, uuids_, no_uuids_;
  std::optional<std::string> mode_;
  bool exact_mode_ = false;
  bool numa_bind_ = false;
};

}  // namespace gpugate::devices
