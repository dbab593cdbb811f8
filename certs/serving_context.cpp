#include "certs/serving_context.hpp"

#include <openssl/ssl.h>

#include <array>
#include <boost/asio/ssl/context.hpp>

#include "base/files.hpp"
#include "base/string_map.hpp"

namespace gpugate::certs {
namespace {

int verify_client(X509_STORE_CTX* store, void* names) {
  if (X509_verify_cert(store) != 1) return 0;
  const auto& allowed = *static_cast<const std::vector<std::string>*>(names);
  std::array<char, 256> name{};
  const int size = X509_NAME_get_text_by_NID(X509_get_subject_name(X509_STORE_CTX_get0_cert(store)), NID_commonName,
                                             name.data(), name.size());
  if (allowed.empty() ||
      (size > 0 && includes(allowed, std::string_view(name.data(), static_cast<std::size_t>(size))))) {
    return 1;
  }
  X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
  return 0;
}

}  // namespace

void ServingContext::serve(const KeyPair& pair) {
  if (has_certificate() && pair == pair_) return;
  rebuild(pair, client_authorities_);
  pair_ = pair;
}

void ServingContext::require_clients_of(const std::string& authorities_pem) {
  auto authorities = Certificate::read_all(authorities_pem);
  require(!authorities.empty(), "it holds no PEM certificate");
  if (has_certificate()) rebuild(pair_, authorities);
  client_authorities_ = std::move(authorities);
}

void ServingContext::rebuild(const KeyPair& pair, const std::vector<Certificate>& client_authorities) {
  const auto chain = Certificate::read_all(pair.certificate);
  const auto key = read_key(pair.key);
  require(!chain.empty(), "no PEM certificate was found");
  require(key != nullptr, "no unencrypted PEM private key was found");
  require(chain.front().goes_with(pair.key), "the key does not match the certificate");

  auto fresh = std::make_shared<boost::asio::ssl::context>(boost::asio::ssl::context::tls_server);
  SSL_CTX* context = fresh->native_handle();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // The cheapest first, as Go orders them. A client that leads with ChaCha has no AES hardware, and gets its way.
  SSL_CTX_set_cipher_list(context, "ECDHE+AES128+AESGCM:ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
  SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  // The API server never resumes a session.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  require(
      SSL_CTX_use_certificate(context, chain.front().native()) == 1 && SSL_CTX_use_PrivateKey(context, key.get()) == 1,
      "the certificate cannot be used");
  for (std::size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].native());

  for (const auto& authority : client_authorities) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.native());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    SSL_CTX_set_cert_verify_callback(context, verify_client, &client_names_);
  }
  const std::scoped_lock lock(mutex_);
  context_ = std::move(fresh);
  expiry_ = chain.front().not_after();
}

std::shared_ptr<boost::asio::ssl::context> ServingContext::current() const {
  const std::scoped_lock lock(mutex_);
  return context_;
}

CertificateFiles::CertificateFiles(Paths paths, ServingContext& context)
    : paths_(std::move(paths)), context_(&context) {
  load();
}

bool CertificateFiles::load() {
  bool changed = false;
  std::string errors;
  // Each is tried whatever became of the other.
  const auto take = [&](auto& last, const std::string& files, const auto& read, const auto& use) {
    try {
      auto current = read();
      if (last == current) return;
      use(current);
      last = std::move(current);
      changed = true;
    } catch (const std::runtime_error& error) {
      errors += (errors.empty() ? "" : "; ") + files + ": " + error.what();
    }
  };
  if (!paths_.client_authorities.empty()) {
    take(
        client_authorities_, paths_.client_authorities, [&] { return read_file(paths_.client_authorities); },
        [&](const std::string& pem) { context_->require_clients_of(pem); });
  }
  if (!paths_.certificate.empty()) {
    take(
        pair_, paths_.certificate + " and " + paths_.key,
        [&] { return KeyPair{read_file(paths_.certificate), read_file(paths_.key)}; },
        [&](const KeyPair& pair) { context_->serve(pair); });
  }
  if (!errors.empty()) throw std::runtime_error(errors);
  return changed;
}

void CertificateFiles::poll(const Log& log) {
  try {
    if (load()) log.info("certificate reloaded");
    last_error_.clear();
  } catch (const std::runtime_error& error) {
    if (std::exchange(last_error_, error.what()) == error.what()) return;
    context_->count_error();
    log.error("certificate not reloaded; the last good one still serves", {{"error", error.what()}});
  }
}

}  // namespace gpugate::certs
