#pragma once

#include <optional>

#include "api/node.hpp"
#include "devices/inventory/card.hpp"

// The cards of a node that has no register, from the resources that it offers and from its labels.
// These throw std::runtime_error for more cards, or larger ones, than there can be.
namespace gpugate::devices {

/// With this label, an operator gives the size of a node's cards.
inline constexpr std::string_view card_size_label = "gpugate.io/card-mib";

/// 0 if the resource is absent. The kubelet never removes a stale resource; it sets it to 0, which means the same.
std::int64_t allocatable(const api::Node& node, std::string_view resource);

/// One for each device of the profile's count, or for each card of which those are replicas, and then its slices.
/// `is_shared_out`: a sharing plugin advertises each card many times over, so only a label can count them.
std::vector<ListedCard> labelled_cards(const api::Node& node, const Profile& profile, bool is_shared_out);

/// Cards that share the node's memory and cores evenly.
std::vector<ListedCard> capacity_cards(const api::Node& node, const Profile& profile, const std::string& id_prefix);

void append_copies(std::vector<ListedCard>& cards, Card card, std::int64_t count, const std::string& id_prefix);

Partitioning partitioning_of(const api::Node& node, const Profile& profile);

/// The card that a fixed slice's resource stands for, such as 3g.20gb. Empty if the name gives no size.
std::optional<Card> slice_card(std::string_view resource, const Profile& profile, std::string_view cut_from = {});

}  // namespace gpugate::devices
