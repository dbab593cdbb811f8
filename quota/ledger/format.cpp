#include "quota/ledger/format.hpp"

#include <boost/json/serialize.hpp>

#include "api/metadata.hpp"
#include "base/json/parse.hpp"
#include "base/text.hpp"

namespace gpugate::quota {
namespace {

constexpr std::int64_t newest_format = 2;

Consumer decode_reservation(const Field& entry) {
  Consumer consumer{entry.required("uid"),
                    entry.required("name"),
                    entry["owner"].string(),
                    {entry["terminating"].flag(), entry["bestEffort"].flag(), entry["crossNamespace"].flag(),
                     entry["priorityClass"].string()},
                    {},
                    entry["review"].string()};
  for (const auto& [family, list] : entry["charge"].members()) {
    const auto figures = list.items();
    if (figures.size() != 4) list.fail("expected four figures");
    const auto amount = [&](std::size_t i) { return Amount(figures[i].integer()); };
    consumer.usage.push_back({std::string(family), {amount(0), amount(1), amount(2), amount(3)}});
  }
  if (consumer.usage.empty()) entry.fail("charge is missing");
  return consumer;
}

/// What is false or empty is left out, since every write carries every reservation.
json::object encode_reservation(const Consumer& consumer) {
  json::object entry{{"uid", consumer.uid}, {"name", consumer.name}};
  if (!consumer.owner.empty()) entry["owner"] = consumer.owner;
  if (!consumer.review.empty()) entry["review"] = consumer.review;
  if (consumer.scope.terminating) entry["terminating"] = true;
  if (consumer.scope.best_effort) entry["bestEffort"] = true;
  if (consumer.scope.cross_namespace_affinity) entry["crossNamespace"] = true;
  if (!consumer.scope.priority_class.empty()) entry["priorityClass"] = consumer.scope.priority_class;
  std::map<std::string, Charge> families;
  for (const auto& line : consumer.usage) families[line.family] = families[line.family] + line.charge;
  auto& charges = entry["charge"].emplace_object();
  for (const auto& [family, charge] : families) {
    charges[family] = {charge.devices.value(), charge.memory_mib.value(), charge.cores.value(), charge.compute.value()};
  }
  return entry;
}

}  // namespace

std::string ledger_name(std::string_view key) { return "gpugate-ledger-" + std::string(key); }

FieldFilter ledger_filter() { return {"", {api::metadata_filter({{"labels"}}), {"data"}}}; }

StoredLedger decode_ledger(const Field& config_map) {
  using State = StoredLedger::State;
  const auto version = api::read_version(config_map);
  const auto data = config_map["data"];
  const auto format = parse_digits(data["version"].text());
  if (format > newest_format) return {State::newer, version, {}};

  const auto entries = parse_json(data["reservations"].text(), {}, {.depth = 8, .kept_values = 1'000'000});
  const auto mark = parse_digits(data["mark"].text());
  const auto namespace_mark = parse_digits(format == 1 ? "0" : data["namespaceMark"].text());
  if (format < 1 || !mark || !namespace_mark || !entries.error.empty()) return {State::damaged, version, {}};
  StoredLedger stored{
      State::good, version, {static_cast<std::uint64_t>(*mark), {}, static_cast<std::uint64_t>(*namespace_mark)}};
  try {
    for (const auto& entry : Field(entries.value).items())
      stored.ledger.reservations.push_back(decode_reservation(entry));
  } catch (const FieldError&) {
    stored.state = State::damaged;
  }
  return stored;
}

std::string encode_ledger(const Ledger& ledger, std::string_view key, std::uint64_t version) {
  json::array entries;
  entries.reserve(ledger.reservations.size());
  for (const auto& reservation : ledger.reservations) entries.push_back(encode_reservation(reservation));
  json::object metadata{{"name", ledger_name(key)}};
  auto& labels = metadata["labels"].emplace_object();
  labels[ledger_label] = key;
  json::object data{
      {"version", "1"}, {"mark", std::to_string(ledger.mark)}, {"reservations", json::serialize(entries)}};
  if (key.starts_with(budget_key_prefix) || std::ranges::any_of(ledger.reservations, is_extended)) {
    // The label is for whoever must delete them after a rollback.
    data["version"] = labels["gpugate.io/ledger-version"] = std::to_string(newest_format);
    data["namespaceMark"] = std::to_string(ledger.namespace_mark);
  }
  if (version != 0) metadata["resourceVersion"] = std::to_string(version);
  return json::serialize(
      json::object{{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", metadata}, {"data", data}});
}

}  // namespace gpugate::quota
