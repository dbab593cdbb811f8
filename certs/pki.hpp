#pragma once

#include <openssl/types.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

namespace gpugate::certs {

using Time = std::chrono::sys_seconds;
using std::chrono::seconds;

/// Both in PEM. The certificate may be followed by its chain.
struct KeyPair {
  std::string certificate;
  std::string key;
  bool operator==(const KeyPair&) const = default;
};

class Certificate {
 public:
  /// Every certificate in the text, up to the first that cannot be read.
  static std::vector<Certificate> read_all(const std::string& pem);

  [[nodiscard]] std::string pem() const;
  [[nodiscard]] Time not_before() const;
  [[nodiscard]] Time not_after() const;
  [[nodiscard]] bool is_signed_by(const Certificate& authority) const;
  [[nodiscard]] bool goes_with(const std::string& key_pem) const;
  [[nodiscard]] bool names(const std::string& host) const;
  [[nodiscard]] X509* native() const { return x509_.get(); }

 private:
  explicit Certificate(X509* owned);
  std::shared_ptr<X509> x509_;
};

/// Null if the text holds no private key.
std::shared_ptr<EVP_PKEY> read_key(const std::string& pem);

/// Keys are ECDSA P-256. Both throw std::runtime_error.
KeyPair make_authority(Time now, seconds lifetime);
/// For DNS names or IP addresses. It never outlives the authority.
KeyPair issue(const KeyPair& authority, const std::vector<std::string>& hosts, Time now, seconds lifetime);

/// Throws std::runtime_error with OpenSSL's reason unless `ok`.
void require(bool ok, const std::string& what);

}  // namespace gpugate::certs
