#pragma once

#include "devices/pricing/portion.hpp"
#include "devices/pricing/price.hpp"

namespace gpugate::devices {

Charge charge_of(std::int64_t count, const Portion& each, const Profile& profile);

/// The pod's charge, from that of each of its containers.
Charge peak_of(const std::vector<ContainerRequest>& containers, const std::vector<Charge>& parts);

/// Tries a request on the empty cards of one node after another.
class NodeFit {
 public:
  /// A card that gives no size has room for anything, and a share of it is priced as one of `stand_in_mib`.
  NodeFit(const PodRequest& pod_request, std::int64_t stand_in_mib);

  /// Takes up the cards that the pod may use, and returns them, largest first.
  /// Without `identities`, the pod names no card on such a node.
  const std::vector<const Card*>& select(const Shape& shape, const CardIds::List* identities);

  /// Empty if the selected cards, of which there must be one, can hold the request.
  std::optional<Misfit> try_fit();

  /// After a fit: what each container costs on the dearest of those cards.
  [[nodiscard]] const std::vector<Charge>& parts() const { return parts_; }
  /// After a fit: what the pod costs on them.
  [[nodiscard]] const Charge& total() const { return total_; }
  /// After a fit: raises each model's charge to what the pod could take of it here.
  void raise_models(std::vector<ModelCharge>& models, bool needs_size) const;

 private:
  [[nodiscard]] Portion portion_of(const ContainerRequest& request, const Card& card) const;
  template <class Order>
  Charge take(const ContainerRequest& request, Order order);
  [[nodiscard]] std::int64_t most_on_one_numa_node(const ContainerRequest& request) const;
  std::optional<Misfit> fit_each_container();
  std::optional<Misfit> fit_together();
  [[nodiscard]] std::optional<Misfit> lack_of(const Charge& needed) const;

  const PodRequest* pod_request_;
  const Profile* profile_;
  std::int64_t stand_in_mib_;
  std::vector<const Card*> selected_;
  std::vector<std::pair<const Card*, std::int64_t>> runs_;  // the same, with like cards counted together
  std::vector<Portion> portions_;
  std::vector<Charge> parts_;
  Charge total_;
};

}  // namespace gpugate::devices
