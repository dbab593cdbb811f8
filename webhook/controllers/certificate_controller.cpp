#include "webhook/controllers/certificate_controller.hpp"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>

#include "base/text.hpp"

namespace gpugate::controllers {
namespace {

constexpr std::string_view format_annotation = "gpugate.io/format";
constexpr std::int64_t secret_format = 1;

std::string decoded(const Field& field) { return base64_decode(field.text()).value_or(""); }

json::object& member_object(json::object& parent, std::string_view key) {
  return parent[key].is_object() ? parent[key].get_object() : parent[key].emplace_object();
}

/// Leaves the rest of the Secret as it is, its version included.
void encode_keyring(const certs::Keyring& keyring, json::object& secret) {
  member_object(member_object(secret, "metadata"), "annotations")[format_annotation] = std::to_string(secret_format);
  auto& data = member_object(secret, "data");
  data["ca.crt"] = base64_encode(keyring.authority.certificate);
  data["ca.key"] = base64_encode(keyring.authority.key);
  data["tls.crt"] = base64_encode(keyring.serving.certificate);
  data["tls.key"] = base64_encode(keyring.serving.key);
}

json::value new_secret(const std::string& name) {
  json::object secret{{"apiVersion", "v1"}, {"kind", "Secret"}, {"type", "kubernetes.io/tls"}};
  member_object(secret, "metadata")["name"] = name;
  return secret;
}

certs::Time wall_time() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

}  // namespace

certs::Keyring decode_keyring(const Field& secret) {
  const auto data = secret["data"];
  return {{decoded(data["ca.crt"]), decoded(data["ca.key"])}, {decoded(data["tls.crt"]), decoded(data["tls.key"])}};
}

CertificateController::CertificateController(const Executor& executor, kube::Client& client, CertificateOptions options,
                                             certs::ServingContext& context, Log log)
    : executor_(executor),
      client_(&client),
      options_(std::move(options)),
      context_(&context),
      log_(std::move(log)),
      changed_(executor) {
  const auto watch = [this](std::string path, const std::string& name) {
    const auto wake = [this](const Field& /*object*/) { changed_.raise(); };
    const auto label = path.substr(path.rfind('/') + 1);
    const StringMap selector{{"fieldSelector", "metadata.name=" + name}};
    watches_.emplace_back(label,
                          kube::Collection{std::move(path), selector, {"", {{"metadata", {{"resourceVersion"}}}}}},
                          kube::Sink{wake, wake});
  };
  watch(secrets_path(), options_.secret_name);
  for (const auto collection : webhook_collections) watch(std::string(collection), options_.webhook_name);
}

std::string CertificateController::secrets_path() const {
  return kube::path_of("v1", "secrets", options_.own_namespace);
}

Task<> CertificateController::run() {
  for (auto& watch : watches_) spawn(executor_, watch.run(*client_, log_));
  for (;;) {
    SteadyClock::duration rest = options_.policy.interval();
    try {
      co_await reconcile();
    } catch (const std::runtime_error& error) {
      // A conflict only means that another replica was first.
      const auto* refusal = dynamic_cast<const kube::ApiError*>(&error);
      const bool lost_a_race = refusal != nullptr && refusal->status() == 409;
      if (!lost_a_race) {
        context_->count_error();
        log_.error("certificate not maintained", {{"error", error.what()}});
      }
      rest = std::min(rest, jittered(std::chrono::milliseconds(lost_a_race ? 50 : 2000)));
    }
    co_await changed_.wait_until(SteadyClock::now() + rest);
    // Bounds the fight with a controller that keeps overwriting the bundle.
    co_await pause(jittered(std::chrono::milliseconds(50)));
  }
}

Task<> CertificateController::reconcile() {
  // Read before the Secret and written with their versions, so an older bundle can never replace a newer one.
  std::vector<json::value> configurations;
  std::vector<std::string> paths;
  for (const auto collection : webhook_collections) {
    auto path = fmt::format("{}/{}", collection, kube::url_encode(options_.webhook_name));
    const auto response = co_await client_->get(path);
    if (response.status == 404) continue;
    configurations.push_back(kube::parse_response(response));
    paths.push_back(std::move(path));
  }
  last_known_ = co_await agree_on_keyring(configurations);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    co_await publish(paths[i], configurations[i], last_known_.authority.certificate);
  }
  // Only now is its authority sure to be in every bundle.
  context_->serve(last_known_.serving);
}

Task<certs::Keyring> CertificateController::agree_on_keyring(const std::vector<json::value>& configurations) {
  const auto path = secrets_path() + "/" + kube::url_encode(options_.secret_name);
  const auto response = co_await client_->get(path);
  const bool exists = response.status != 404;
  auto secret = exists ? kube::parse_response(response) : new_secret(options_.secret_name);
  const auto stored = exists ? decode_keyring(Field(secret)) : last_known_;
  // A later release's Secret is served, but not written.
  if (parse_digits(Field(secret)["metadata"]["annotations"][format_annotation].text()) > secret_format)
    co_return stored;

  auto keyring = certs::renewed(stored, options_.policy, has_settled(stored, configurations), wall_time());
  if (exists && keyring == stored) co_return keyring;
  encode_keyring(keyring, secret.as_object());
  const kube::Request write{exists ? "PUT" : "POST", exists ? path : secrets_path(), json::serialize(secret)};
  const auto written = co_await client_->send(write);
  if (!written.ok()) throw kube::ApiError(written);
  log_.info("certificates stored", {{"secret", options_.secret_name}});
  co_return keyring;
}

bool CertificateController::has_settled(const certs::Keyring& keyring, const std::vector<json::value>& configurations) {
  const auto authorities = certs::Certificate::read_all(keyring.authority.certificate);
  auto newest = authorities.empty() ? "" : authorities.front().pem();
  for (const auto& configuration : configurations) {
    for (const auto& webhook : Field(configuration)["webhooks"].items()) {
      if (decoded(webhook["clientConfig"]["caBundle"]).find(newest) == std::string::npos) newest.clear();
    }
  }
  if (std::exchange(published_authority_, newest) != newest) published_since_ = SteadyClock::now();
  return !newest.empty() && SteadyClock::now() - published_since_ >= options_.policy.settling_time();
}

Task<> CertificateController::publish(std::string path, const json::value& configuration, std::string bundle) {
  json::array patch;
  const auto set = [&patch](const std::string& pointer, std::string_view value) {
    patch.push_back(json::object{{"op", "add"}, {"path", pointer}, {"value", value}});
  };
  const auto webhooks = Field(configuration)["webhooks"].items();
  for (std::size_t i = 0; i < webhooks.size(); ++i) {
    if (decoded(webhooks[i]["clientConfig"]["caBundle"]) == bundle) continue;
    set(fmt::format("/webhooks/{}/clientConfig/caBundle", i), base64_encode(bundle));
  }
  if (patch.empty()) co_return;
  set("/metadata/resourceVersion", Field(configuration)["metadata"]["resourceVersion"].text());
  const kube::Request request{"PATCH", path, json::serialize(patch), "application/json-patch+json"};
  const auto response = co_await client_->send(request);
  if (!response.ok()) throw kube::ApiError(response);
  log_.info("caBundle written", {{"configuration", path}});
}

}  // namespace gpugate::controllers
