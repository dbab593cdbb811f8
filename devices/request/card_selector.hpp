#pragma once

#include "devices/inventory/card.hpp"

namespace gpugate::devices {

/// The cards that a pod's annotations let it use.
class CardSelector {
 public:
  CardSelector() = default;
  CardSelector(const StringMap& annotations, const SelectorKeys& keys);

  [[nodiscard]] bool accepts(const Card& card) const { return !wishes_ || meets_wishes(card); }
  [[nodiscard]] bool accepts_id(const std::string& id) const;
  /// Whether only the listed cards will do.
  [[nodiscard]] bool lists_ids() const;
  [[nodiscard]] bool names_ids() const;
  /// Every id that the pod names, wanted or not.
  [[nodiscard]] std::vector<std::string> named_ids() const;
  [[nodiscard]] std::vector<std::string> wanted_models() const;
  /// Takes any card of the wanted models from now on, which can only raise the price.
  void ignore_ids();
  [[nodiscard]] bool is_partial() const { return is_partial_; }
  [[nodiscard]] bool numa_bind() const { return numa_bind_; }

 private:
  struct Wishes;

  [[nodiscard]] bool meets_wishes(const Card& card) const;

  // Null for a pod that takes any card, as most do. It holds a cache, so a selector and its copies are one thread's at
  // a time.
  std::shared_ptr<Wishes> wishes_;
  bool numa_bind_ = false;
  bool is_partial_ = false;
};

}  // namespace gpugate::devices
