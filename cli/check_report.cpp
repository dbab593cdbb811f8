#include "cli/check_report.hpp"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <ostream>

#include "base/text.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/patch.hpp"

namespace gpugate::cli {
namespace {

using admission::amount_text;
using quota::Dimension;

/// Null if the memory would be a guess, unless it is of a kind of device that never gives any.
json::value known_charge(std::span<const admission::PricedRequest> priced) {
  devices::Charge total;
  bool memory_known = true;
  for (const auto& [request, price] : priced) {
    if (!price.sized() && !request.profile->counts_only) return nullptr;
    auto charge = price.charge;
    if (!price.sized()) charge.memory_mib = Amount();
    memory_known &= price.size == devices::Price::Size::known;
    total = total + charge;
  }
  auto described = charge_to_json(total);
  if (!memory_known) described["memoryKnown"] = false;
  return described;
}

json::object to_json(const CheckResult& result) {
  const auto& decision = result.decision;
  const auto warnings = decision.all_warnings();
  json::object entry{{"kind", result.kind},
                     {"namespace", result.name_space},
                     {"name", result.name},
                     {"allowed", decision.allowed()},
                     {"reason", nullptr},
                     {"message", nullptr},
                     {"warnings", json::array(warnings.begin(), warnings.end())},
                     {"charge", nullptr},
                     {"placement", nullptr},
                     {"object", result.object}};
  if (decision.refusal && !decision.allowed()) {
    entry["reason"] = name_of(decision.refusal->reason);
    entry["message"] = decision.refusal->message;
  }
  if (!decision.priced.empty()) entry["charge"] = known_charge(decision.priced);
  if (decision.allocation && decision.allowed()) {
    const auto cards = admission::card_ids(*decision.allocation);
    entry["placement"] = {{"node", decision.allocation->node}, {"cards", json::array(cards.begin(), cards.end())}};
  }
  return entry;
}

/// Rows under one heading, which only the first of them shows.
class Block {
 public:
  Block(Table& table, std::string heading) : table_(&table), heading_(std::move(heading)) {}
  void add(std::string text, Style style = Style::plain) {
    // As wide as the widest heading, so that all results line up.
    table_->add({{fmt::format("{:8}", std::exchange(heading_, "")), Style::dim}, {std::move(text), style}});
  }

 private:
  Table* table_;
  std::string heading_;
};

/// "/spec/containers/0/resources/limits/a.io~1b" as "spec.containers[0].resources.limits[a.io/b]".
std::string readable_path(std::string_view pointer) {
  std::string path;
  for (const auto token : split(pointer.substr(1), '/')) {
    const auto key = admission::unescaped(token);
    const bool bracketed = key.find_first_of("./") != std::string::npos || parse_digits(key);
    if (key != "-") path += bracketed ? "[" + key + "]" : (path.empty() ? "" : ".") + key;
  }
  return path;
}

/// "KEY in (A, B)", from whichever part of an affinity the patch adds. Empty for a part that only makes room for it.
std::string affinity_text(const Field& part) {
  if (part.is_list()) return affinity_text(part.items().front());
  for (const auto* key : {"nodeSelectorTerms", "matchExpressions"}) {
    if (part[key].present()) return affinity_text(part[key]);
  }
  return part["key"].present()
             ? fmt::format("{} in ({})", part["key"].text(), admission::listed(part["values"].strings()))
             : "";
}

void add_patch(const std::string& patch, Block block) {
  if (patch.empty()) return;
  const auto operations = json::parse(patch);
  std::string required;
  for (const auto& operation : Field(operations).items()) {
    const auto pointer = operation["path"].text();
    // Requests always follow limits.
    if (pointer.find("/resources/requests") != std::string_view::npos) continue;
    const auto path = readable_path(pointer);
    const auto value = operation["value"];
    if (!value.present()) {
      block.add("- " + path, Style::red);
    } else if (path.starts_with("spec.affinity")) {
      if (auto text = affinity_text(value); !text.empty() && text != std::exchange(required, text))
        block.add("+ spec.affinity: every term requires " + text, Style::green);
    } else if (path.ends_with(".env")) {
      const auto variable = value.is_list() ? value.items().front() : value;
      block.add(fmt::format("+ {}: {}={}", path, variable["name"].text(), variable["value"].text()), Style::green);
    } else if (value.is_object()) {
      for (const auto& [key, text] : value.string_map())
        block.add(fmt::format("+ {}[{}]: {}", path, key, text), Style::green);
    } else {
      block.add(fmt::format("+ {}: {}", path, value.text()), Style::green);
    }
  }
}

void add_charge(std::span<const admission::PricedRequest> priced, bool is_pod, Block block) {
  const auto charge = total_charge(priced);
  std::vector<std::string> dialects;
  for (const auto& each : priced) dialects.push_back(each.request.profile->name);
  block.add(fmt::format("{}{} ({})", admission::charge_text(priced), is_pod ? "" : " for each pod",
                        admission::listed(dialects)));
  for (const auto& [dimension, amount] :
       {std::pair{Dimension::memory, charge.memory_mib}, {Dimension::cores, charge.cores}}) {
    const auto sum = admission::arithmetic(priced, dimension);
    if (sum.empty() || amount.zero() ||
        (dimension == Dimension::memory && size_of(priced) == devices::Price::Size::unknown))
      continue;
    block.add(fmt::format("{} = {}", amount_text(dimension, amount), sum));
  }
}

void print_result(const CheckResult& result, const Terminal& terminal) {
  const auto& decision = result.decision;
  const bool refused = decision.refusal && !decision.allowed();
  *terminal.out << terminal.paint(refused ? Style::red : Style::green, refused ? "REFUSED " : "ADMITTED") << "  "
                << terminal.paint(Style::bold, fmt::format("{} {}{}{}", result.kind, result.name_space,
                                                           result.name_space.empty() ? "" : "/", result.name))
                << '\n';
  Table table;
  add_patch(decision.patch, {table, "patch"});
  if (!decision.priced.empty()) add_charge(decision.priced, result.kind == "Pod", {table, "charge"});
  std::map<std::string_view, Block> by_noun;
  for (const auto& check : decision.checks) {
    const auto dimension = check.limit.dimension;
    auto& block = by_noun.try_emplace(check.noun, table, std::string(check.noun)).first->second;
    block.add(fmt::format("{}, {}: {} used + {} = {} of {}", check.quota, check.limit.key, check.used.value(),
                          check.requested.value(), (check.used + check.requested).value(),
                          amount_text(dimension, check.limit.hard)),
              check.exceeded() ? Style::red : Style::plain);
  }
  if (decision.allocation && !refused) Block(table, "forecast").add(admission::allocation_text(*decision.allocation));
  Block warnings(table, "warning");
  for (const auto& warning : decision.all_warnings()) warnings.add(warning, Style::yellow);
  if (refused) {
    Block reason(table, "reason");
    reason.add(std::string(name_of(decision.refusal->reason)), Style::red);
    for (const auto line : split(decision.refusal->message, '\n')) reason.add(std::string(line));
  }
  table.print(terminal, "  ");
  *terminal.out << '\n';
}

}  // namespace

json::object charge_to_json(const devices::Charge& charge) {
  return {
      {"devices", charge.devices.value()}, {"memoryMiB", charge.memory_mib.value()}, {"cores", charge.cores.value()}};
}

void report(const std::vector<CheckResult>& results, Output output, const Terminal& terminal) {
  if (output != Output::text) {
    json::array list;
    for (const auto& result : results) list.push_back(to_json(result));
    terminal.print(json::object{{"results", list}}, output);
    return;
  }
  for (const auto& result : results) print_result(result, terminal);
  const auto admitted =
      std::ranges::count_if(results, [](const CheckResult& result) { return result.decision.allowed(); });
  *terminal.out << (results.empty()
                        ? "No pods or workloads were found.\n"
                        : fmt::format("{} admitted, {} refused\n", admitted, std::ssize(results) - admitted));
}

}  // namespace gpugate::cli
