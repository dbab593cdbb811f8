#include "config/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/files.hpp"
#include "base/json/section.hpp"
#include "base/text.hpp"
#include "config/built_ins.hpp"
#include "devices/profile/profile_reader.hpp"

namespace gpugate::config {
namespace {

using devices::Profile;

std::vector<std::string> names_of(const std::vector<Profile>& profiles) {
  std::vector<std::string> names(profiles.size());
  std::ranges::transform(profiles, names.begin(), &Profile::name);
  return names;
}

void require_profile(const Field& field, const std::vector<Profile>& profiles) {
  const auto names = names_of(profiles);
  if (!field.present() || includes(names, field.scalar())) return;
  field.fail(
      fmt::format("there is no profile \"{}\"; the profiles are {}", excerpt(field.scalar()), fmt::join(names, ", ")));
}

/// A configuration that describes a device for itself keeps its meaning when gpugate gains a profile for that device.
void make_way_for(std::string_view name, const Field& body, std::vector<Profile>& profiles) {
  const auto resources = body["resources"].string_map();
  std::erase_if(profiles, [&](const Profile& profile) {
    return profile.gives_way && std::ranges::any_of(resources, [&](const StringMap::Entry& given) {
             const auto is_it = [&](devices::Value value) {
               return !given.second.empty() && profile.resource(value) == given.second;
             };
             return profile.name == name || std::ranges::any_of(devices::all_values, is_it);
           });
  });
}

void amend_or_add(std::string_view name, const Field& body, std::vector<Profile>& profiles) {
  if (!body.present()) return;
  make_way_for(name, body, profiles);
  auto found = std::ranges::find(profiles, name, &Profile::name);
  if (found == profiles.end()) {
    if (!body["resources"].present() && !body["shares"].present()) {
      const auto guess = nearest(name, names_of(profiles), name.size() > 4 ? 2 : 1);
      body.fail("unknown profile, and a new one needs resources" +
                (guess ? fmt::format("; did you mean \"{}\"?", *guess) : ""));
    }
    found = profiles.emplace(found);
    found->name = name;
    found->keys.used_alone_given = !body["stockResources"].present();
  }
  read_profile(body, *found);
}

/// Each of these would leave pods that a quota key was meant for uncounted by it.
void check_quota_of(const Profile& profile, const devices::Catalog& catalog, const Field& field) {
  const auto& owner = *catalog.find(profile.quota_of);
  for (const auto* other : catalog.enabled()) {
    if (&owner != &profile && other->quota_of == profile.name) {
      field.fail(fmt::format(
          "{} is counted under the quota keys of {}, which would then have none; give both the same quotaOf",
          other->name, profile.name));
    }
  }
  if (!profile.enabled) return;
  if (&owner != &profile && (owner.quota_of != owner.name || owner.resource(devices::Value::count).empty())) {
    field.fail(fmt::format("{} has no quota keys of its own{}", owner.name,
                           owner.quota_of != owner.name ? fmt::format("; write {}", owner.quota_of) : ""));
  }
  const auto limits = quota::known_limits(catalog);
  for (const auto& own : limits) {
    const auto is_rival = [&](const quota::Limit& limit) { return limit.key == own.key && limit.family != own.family; };
    if (const auto rival = std::ranges::find_if(limits, is_rival); own.family == owner.name && rival != limits.end()) {
      field.fail(fmt::format("{} is a quota key of {} too, and would count the two apart; write {}", own.key,
                             rival->family, rival->family));
    }
  }
}

devices::Catalog read_catalog(Section& top, std::vector<Profile> profiles) {
  std::vector<std::pair<std::string_view, Field>> bodies;
  bodies.reserve(top_level_profiles.size());
  for (const auto name : top_level_profiles) bodies.emplace_back(name, top[std::string(name)]);
  for (const auto& member : top["profiles"].members()) bodies.push_back(member);
  for (const auto& [name, body] : bodies) amend_or_add(name, body, profiles);
  std::int64_t unknown_card_mib = 0;
  top.read("unknownCardMiB", unknown_card_mib, 1, devices::largest_card_mib);
  for (auto& profile : profiles) {
    if (profile.defaults.unknown_card_mib == 0) profile.defaults.unknown_card_mib = unknown_card_mib;
  }
  for (const auto& entry : bodies) {
    require_profile(entry.second["quotaOf"], profiles);
    for (const auto& source : entry.second["cardsFrom"].items()) require_profile(source, profiles);
  }
  try {
    devices::Catalog catalog(std::move(profiles));
    for (const auto& [name, body] : bodies) {
      if (body["quotaOf"].present()) check_quota_of(*catalog.find(name), catalog, body["quotaOf"]);
    }
    return catalog;
  } catch (const devices::ProfileClash& clash) {
    for (const auto& [name, body] : bodies) {
      if (includes(clash.names, name) && body["resources"].present()) body["resources"].fail(clash.what());
    }
    throw;
  }
}

devices::Pool read_pool(const Field& field, const devices::Catalog& catalog) {
  field.allow_only({"dialect", "model", "memoryMiB", "cards", "labels"});
  for (const auto* key : {"dialect", "memoryMiB", "cards"}) static_cast<void>(field.required(key));
  require_profile(field["dialect"], catalog.all());
  return {field["dialect"].scalar(), field["model"].scalar(),
          field["memoryMiB"].integer_in(1, devices::largest_card_mib),
          field["cards"].integer_in(1, devices::most_cards), field["labels"].string_map()};
}

Exemption read_exemption(const Field& field) {
  field.allow_only({"namespace", "serviceAccount", "from"});
  Exemption exemption{field.required("namespace"), field["serviceAccount"].scalar(), {}};
  const std::array checks{&exemption.lifted.policy, &exemption.lifted.never_fits, &exemption.lifted.quota};
  const auto from = field["from"].items();
  if (from.empty()) field.fail("from must list one or more of policy, neverFits and quota");
  for (const auto& check : from) *checks.at(check.choice({"policy", "neverFits", "quota"})) = true;
  return exemption;
}

quota::ModelUnions read_model_unions(const Field& field) {
  const auto has_no_word = [](std::string_view name) { return has_words("", name); };
  quota::ModelUnions unions;
  for (const auto& [name, list] : field.members()) {
    if (!list.present()) continue;
    auto models = list.strings();
    if (has_no_word(name) || name.find('*') != std::string_view::npos || models.empty() ||
        std::ranges::any_of(models, has_no_word))
      list.fail("expected a name for one or more models, as in premium: [a100, h100]");
    unions.emplace(name, std::move(models));
  }
  return unions;
}

void read_severity(const Field& field, Severity& target) {
  if (!field.present()) return;
  const auto word = field.scalar();
  if (word != "true" && word != "false" && word != "warn") {
    field.fail(fmt::format("expected true, false or warn, found \"{}\"", excerpt(word)));
  }
  const auto if_decided = word == "true" ? Severity::deny : Severity::allow;
  target = word == "warn" ? Severity::warn : if_decided;
}

void read_seconds(const Field& field, quota::Duration& target) {
  if (!field.present()) return;
  if (field.number() <= 0 || field.number() > 3600) field.fail("expected seconds, above 0 and at most 3600");
  target = std::chrono::duration_cast<quota::Duration>(std::chrono::duration<double>(field.number()));
}

void read_top(const Field& root, std::vector<Profile> profiles, Config& config) {
  Section top(root);
  top.read("mode", config.mode, {"enforce", "warn", "observe"});
  top.read("neverFits", config.never_fits, {"deny", "warn", "auto"});
  top.read("exemptNamespaces", config.exempt_namespaces);
  for (const auto& exemption : top["exemptions"].items()) config.exemptions.push_back(read_exemption(exemption));
  top.read("annotate", config.annotate);
  top.read("newNodeSeconds", config.new_node_seconds, 0, 3600);

  Section policy(top["policy"]);
  policy.read("denyNodeName", config.deny_node_name);
  policy.read("denyPrivileged", config.deny_privileged);
  policy.read("denyDisableControl", config.deny_disable_control);
  read_severity(policy["denyVisibleDevices"], config.visible_devices);
  policy.done();

  Section ledger(top["ledger"]);
  read_seconds(ledger["keepSeconds"], config.ledger.keep);
  read_seconds(ledger["expirySeconds"], config.ledger.expiry);
  ledger.done();

  config.catalog = read_catalog(top, std::move(profiles));
  config.known_limits = quota::known_limits(config.catalog, read_model_unions(top["models"]));
  for (const auto& pool : top["pools"].items()) config.pools.push_back(read_pool(pool, config.catalog));
  top.done();
}

Document load(const std::string& path) {
  return path.empty() ? parse_single("", "defaults") : parse_single(read_file(path), path);
}

}  // namespace

Config read_config(const Document& document, const Document& hami_device_config) {
  hami_device_config.located([&] {
    if (hami_device_config.root()["kind"].present()) {
      hami_device_config.root().fail("this is a Kubernetes object; give the device-config.yaml that is inside it");
    }
  });
  auto profiles = built_in_profiles(hami_device_config);
  Config config;
  document.located([&] { read_top(document.root(), std::move(profiles), config); });
  return config;
}

Config load_config(const ConfigFiles& files) { return read_config(load(files.config), load(files.hami_device_config)); }

}  // namespace gpugate::config
