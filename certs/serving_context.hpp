#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/log.hpp"
#include "certs/pki.hpp"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming): Boost names it
}

namespace gpugate::certs {

/// The TLS settings for new connections. They can be replaced while other threads accept.
class ServingContext {
 public:
  /// With names, a client's certificate must have one of them as its common name.
  explicit ServingContext(std::vector<std::string> client_names = {}) : client_names_(std::move(client_names)) {}

  /// Both throw std::runtime_error, and then leave the last good settings in use.
  void serve(const KeyPair& pair);
  void require_clients_of(const std::string& authorities_pem);

  /// Null until there is a certificate.
  [[nodiscard]] std::shared_ptr<boost::asio::ssl::context> current() const;
  [[nodiscard]] bool has_certificate() const { return expiry() != Time(); }
  [[nodiscard]] Time expiry() const { return expiry_; }

  void count_error() { ++errors_; }
  [[nodiscard]] std::uint64_t errors() const { return errors_; }

 private:
  void rebuild(const KeyPair& pair, const std::vector<Certificate>& client_authorities);

  std::vector<std::string> client_names_;
  KeyPair pair_;
  std::vector<Certificate> client_authorities_;
  mutable std::mutex mutex_;  // guards context_
  std::shared_ptr<boost::asio::ssl::context> context_;
  std::atomic<Time> expiry_{Time()};
  std::atomic<std::uint64_t> errors_ = 0;
};

/// Certificate files that may be replaced. They are compared by content, since the kubelet swaps a symlink.
class CertificateFiles {
 public:
  struct Paths {
    std::string certificate, key, client_authorities;  // each may be empty
  };

  /// Loads them, and throws std::runtime_error if they are no good.
  CertificateFiles(Paths paths, ServingContext& context);

  /// Loads what has changed. An error is logged and counted, once for each cause.
  void poll(const Log& log);

 private:
  bool load();

  Paths paths_;
  ServingContext* context_;
  std::optional<KeyPair> pair_;
  std::optional<std::string> client_authorities_;
  std::string last_error_;
};

}  // namespace gpugate::certs
