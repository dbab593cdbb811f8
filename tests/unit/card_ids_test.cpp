#include "catch.hpp"
#include "devices/inventory/card.hpp"

namespace gpugate::devices {

TEST_CASE("card ids come back as they were given") {
  Shape shape{{{}, {}}};
  shape.cards[0].index = 10;
  shape.cards[1].index = 2;
  const std::vector<CardIds::List> lists{
      {{"node-10"}, {"node-2"}}, {{"other-10"}, {"other-2"}}, {{"node-10"}, {"node-2", false}},
      {{"node-2"}, {"node-10"}}, {{"GPU-ab10"}, {"GPU-cd2"}}, {{""}, {"2"}},
      {{"10"}, {"2"}},
  };
  for (const auto& list : lists) {
    INFO(list[0].id << ", " << list[1].id);
    CHECK(*CardIds(list, shape).list(shape) == list);
    for (const auto& other : lists) CHECK((CardIds(list, shape) == CardIds(other, shape)) == (list == other));
  }
}

}  // namespace gpugate::devices
