#include "devices/inventory/node_reader.hpp"
#include "devices/pricing/price.hpp"
#include "harness.hpp"

using namespace gpugate;

namespace {

/// Gives the text to one profile as its annotation, or as each of its labels.
void try_profile(const devices::Profile& profile, std::string_view text) {
  const auto& source = profile.inventory;
  api::Node facts{"node", {}, {{source.annotation, std::string(text)}}, {}, {}};
  facts.allocatable.add(profile.resource(devices::Value::count), "8");
  const auto& labels = source.labels;
  for (const auto* keys :
       {&labels.count, &labels.replicas, &labels.memory, &labels.memory_gib, &labels.model, &labels.slice}) {
    if (!keys->empty()) facts.labels.add(keys->front(), text);
  }
  devices::Inventory inventory;
  inventory.put(read_cards(std::move(facts), fuzz::default_config().catalog).node);
  const devices::PodRequest one_card{&profile, &profile, devices::Service::own, {devices::ContainerRequest{}}, {}, {}};
  fuzz::expect(!price(one_card, inventory).charge.memory_mib.zero());
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto* name : {"hami", "volcano", "whole", "amd", "enflame-drs", "metax-sgpu"}) {
    try_profile(*fuzz::default_config().catalog.find(name), fuzz::as_text(data, size));
  }
  return 0;
}
