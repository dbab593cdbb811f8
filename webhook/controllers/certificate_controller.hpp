#pragma once

#include <list>

#include "certs/renewal.hpp"
#include "certs/serving_context.hpp"
#include "kube/watch.hpp"

namespace gpugate::controllers {

inline constexpr std::array<std::string_view, 2> webhook_collections{
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations",
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"};

struct CertificateOptions {
  std::string own_namespace;
  std::string secret_name;
  std::string webhook_name;  // of both configurations
  certs::RenewalPolicy policy;
};

/// The keyring in a Secret's data.
certs::Keyring decode_keyring(const Field& secret);

/// Self-managed certificates: one Secret that the replicas agree on, and the caBundle that makes it trusted.
class CertificateController {
 public:
  CertificateController(const Executor& executor, kube::Client& client, CertificateOptions options,
                        certs::ServingContext& context, Log log);

  Task<> run();

 private:
  Task<> reconcile();
  Task<certs::Keyring> agree_on_keyring(const std::vector<json::value>& configurations);
  Task<> publish(std::string path, const json::value& configuration, std::string bundle);
  [[nodiscard]] bool has_settled(const certs::Keyring& keyring, const std::vector<json::value>& configurations);
  [[nodiscard]] std::string secrets_path() const;

  Executor executor_;
  kube::Client* client_;
  CertificateOptions options_;
  certs::ServingContext* context_;
  Log log_;
  Signal changed_;
  std::list<kube::Watch> watches_;
  certs::Keyring last_known_;  // to put back if the Secret is deleted
  std::string published_authority_;
  SteadyClock::time_point published_since_;
};

}  // namespace gpugate::controllers
