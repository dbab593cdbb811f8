#include "certs/renewal.hpp"

#include <algorithm>

namespace gpugate::certs {
namespace {

using std::chrono::milliseconds;

bool is_due(const Certificate& certificate, Time now) {
  return now >= certificate.not_after() - (certificate.not_after() - certificate.not_before()) / 3;
}

}  // namespace

milliseconds RenewalPolicy::settling_time() const {
  return std::min<milliseconds>(milliseconds(std::min(authority_lifetime, serving_lifetime)) / 12, seconds(30));
}

milliseconds RenewalPolicy::interval() const {
  return std::min<milliseconds>(milliseconds(std::min(authority_lifetime, serving_lifetime)) / 40, seconds(60));
}

bool is_trusted(const std::string& certificate_pem, const std::string& bundle_pem) {
  const auto chain = Certificate::read_all(certificate_pem);
  return std::ranges::any_of(Certificate::read_all(bundle_pem), [&](const Certificate& authority) {
    return std::ranges::any_of(chain, [&](const Certificate& link) { return link.is_signed_by(authority); });
  });
}

Keyring renewed(Keyring keyring, const RenewalPolicy& policy, bool settled, Time now) {
  auto authorities = Certificate::read_all(keyring.authority.certificate);
  std::erase_if(authorities, [&](const Certificate& authority) { return authority.not_after() < now; });
  if (authorities.empty() || is_due(authorities.front(), now) ||
      !authorities.front().goes_with(keyring.authority.key)) {
    keyring.authority = make_authority(now, policy.authority_lifetime);
    authorities.insert(authorities.begin(), Certificate::read_all(keyring.authority.certificate).front());
    settled = false;
  }
  keyring.authority.certificate.clear();
  for (const auto& authority : authorities) keyring.authority.certificate += authority.pem();

  const auto chain = Certificate::read_all(keyring.serving.certificate);
  const bool works =
      !chain.empty() && chain.front().not_after() > now && chain.front().goes_with(keyring.serving.key) &&
      is_trusted(keyring.serving.certificate, keyring.authority.certificate) &&
      std::ranges::all_of(policy.hosts, [&](const std::string& host) { return chain.front().names(host); });
  if (!works || (settled && (is_due(chain.front(), now) || !chain.front().is_signed_by(authorities.front())))) {
    keyring.serving = issue(keyring.authority, policy.hosts, now, policy.serving_lifetime);
  }
  return keyring;
}

}  // namespace gpugate::certs
