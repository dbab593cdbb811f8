#include <fmt/format.h>

#include "cli/doctor.hpp"

// Whether API Priority and Fairness leaves gpugate seats of its own. A create holds one while it waits for gpugate, so
// a burst can take all that a ledger write could have had.
namespace gpugate::cli {
namespace {

constexpr std::string_view flow_control = "flowcontrol.apiserver.k8s.io/v1";

struct Account {
  std::string name_space;
  std::string name;

  [[nodiscard]] std::string user() const { return fmt::format("system:serviceaccount:{}:{}", name_space, name); }

  [[nodiscard]] bool is_exactly(const Field& subject) const {
    const auto account = subject["serviceAccount"];
    return subject["user"]["name"].text() == user() ||
           (account["namespace"].text() == name_space &&
            (account["name"].text() == name || account["name"].text() == "*"));
  }

  [[nodiscard]] bool is_among(const Field& subject) const {
    const std::array<std::string, 4> groups{"*", "system:authenticated", "system:serviceaccounts",
                                            "system:serviceaccounts:" + name_space};
    return is_exactly(subject) || subject["user"]["name"].text() == "*" ||
           includes(groups, subject["group"]["name"].text());
  }
};

bool covers_ledger_writes(const Field& rule, const std::string& name_space) {
  const auto lists = [&](std::string_view key, std::string_view wanted) {
    const auto listed = rule[key].strings();
    return includes(listed, "*") || includes(listed, wanted);
  };
  return lists("verbs", "update") && lists("apiGroups", "") && lists("resources", "configmaps") &&
         lists("namespaces", name_space);
}

struct Flow {
  std::int64_t precedence;
  std::string name;
  std::string level;
  bool takes_ledger_writes = false;
  bool has_others = false;
};

Flow read_flow(const Field& schema, const Account& account) {
  const auto spec = schema["spec"];
  Flow flow{spec["matchingPrecedence"].integer(), schema["metadata"]["name"].string(),
            spec["priorityLevelConfiguration"]["name"].string()};
  for (const auto& rule : spec["rules"].items()) {
    const auto subjects = rule["subjects"].items();
    flow.has_others |= !std::ranges::all_of(subjects, std::bind_front(&Account::is_exactly, &account));
    flow.takes_ledger_writes |= std::ranges::any_of(subjects, std::bind_front(&Account::is_among, &account)) &&
                                std::ranges::any_of(rule["resourceRules"].items(), [&](const Field& each) {
                                  return covers_ledger_writes(each, account.name_space);
                                });
  }
  return flow;
}

}  // namespace

void check_priority(const Installation& installation, BlockingClient& client, CheckReport report) {
  if (installation.webhooks().empty()) return;
  const Account account{installation.name_space, installation.name};
  std::vector<Flow> flows;
  ByName<json::value> levels;
  try {
    client.list({kube::path_of(flow_control, "flowschemas")},
                [&](const Field& schema) { flows.push_back(read_flow(schema, account)); });
    client.list({kube::path_of(flow_control, "prioritylevelconfigurations")}, [&](const Field& level) {
      levels.emplace(level["metadata"]["name"].string(), json::value(level["spec"].json(), json::storage_ptr()));
    });
  } catch (const kube::ApiError& error) {
    report.warning(fmt::format("gpugate's priority level cannot be read: {}", error.what()),
                   "run doctor as an administrator");
    return;
  }
  std::ranges::sort(flows, {}, [](const Flow& flow) { return std::tie(flow.precedence, flow.name); });
  const auto own = std::ranges::find_if(
      flows, [&](const Flow& flow) { return flow.takes_ledger_writes && levels.contains(flow.level); });
  if (own == flows.end()) return;
  const auto limited = Field(levels.at(own->level))["limited"];
  const bool is_shared =
      std::ranges::any_of(flows, [&](const Flow& flow) { return flow.level == own->level && flow.has_others; });
  const bool can_lose_all =
      limited["nominalConcurrencyShares"].integer() == 0 || limited["lendablePercent"].integer() == 100;
  if (limited.present() && (is_shared || can_lose_all)) {
    report.warning(
        fmt::format("FlowSchema {} puts gpugate in the priority level {}, {}, so a burst of creates can keep its "
                    "ledger writes waiting",
                    own->name, own->level, is_shared ? "which others use too" : "which can be left with no seat"),
        "upgrade the chart with flowControl.enabled, and a flowControl.precedence below that of any schema that "
        "takes all service accounts");
  }
  report.otherwise(
      fmt::format("gpugate's ledger writes have seats of their own, in the priority level {}", own->level));
}

}  // namespace gpugate::cli
