#include "devices/inventory/card.hpp"

namespace gpugate::devices {

CardIds::CardIds(List identities, const Shape& shape) {
  const std::string_view id = identities.front().id;
  CardIds numbered;
  numbered.prefix_ = id.substr(0, id.size() - std::min(id.size(), std::to_string(shape.cards.front().index).size()));
  if (*numbered.list(shape) == identities) {
    prefix_ = std::move(numbered.prefix_);
  } else {
    listed_ = std::make_shared<const List>(std::move(identities));
  }
}

std::shared_ptr<const CardIds::List> CardIds::list(const Shape& shape) const {
  if (listed_) return listed_;
  auto numbered = std::make_shared<List>();
  numbered->reserve(shape.cards.size());
  for (const auto& card : shape.cards) numbered->push_back({prefix_ + std::to_string(card.index)});
  return numbered;
}

bool CardIds::operator==(const CardIds& other) const {
  return listed_ && other.listed_ ? *listed_ == *other.listed_ : listed_ == other.listed_ && prefix_ == other.prefix_;
}

}  // namespace gpugate::devices
