#pragma once

#include "certs/pki.hpp"

namespace gpugate::certs {

/// What the replicas share.
struct Keyring {
  /// Every authority that is still trusted, the newest first, and that one's key.
  KeyPair authority;
  KeyPair serving;
  bool operator==(const Keyring&) const = default;
};

struct RenewalPolicy {
  std::vector<std::string> hosts;
  seconds authority_lifetime = std::chrono::days(3650);
  seconds serving_lifetime = std::chrono::days(90);

  /// How long an authority must have stood in the webhook configurations before every API server surely has it.
  [[nodiscard]] std::chrono::milliseconds settling_time() const;
  /// How often to look, so as to be well on time.
  [[nodiscard]] std::chrono::milliseconds interval() const;
};

/// The keyring as it should be now. Each certificate is renewed when a third of its life is left. A new authority
/// signs nothing until it has `settled`, unless there is no working certificate to lose.
Keyring renewed(Keyring keyring, const RenewalPolicy& policy, bool settled, Time now);

/// Whether a client with this bundle would accept the certificate's signature.
bool is_trusted(const std::string& certificate_pem, const std::string& bundle_pem);

}  // namespace gpugate::certs
