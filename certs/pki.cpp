#include "certs/pki.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <array>

namespace gpugate::certs {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

Bio reader(const std::string& text) { return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free}; }

template <class Write>
std::string written(Write write) {
  const Bio bio(BIO_new(BIO_s_mem()), BIO_free);
  require(write(bio.get()) == 1, "cannot write PEM");
  std::string text(BIO_ctrl_pending(bio.get()), '\0');
  BIO_read(bio.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

Time to_time(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return Time(seconds(timegm(&parts)));
}

/// OpenSSL queues errors for each thread, where a later TLS call would mistake them for its own.
bool quietly(bool result) {
  ERR_clear_error();
  return result;
}

struct Blueprint {
  std::string common_name;
  Time now;
  Time not_after;
  std::vector<std::pair<int, std::string>> extensions;
};

/// Self-signed if there is no issuer.
KeyPair make(const Blueprint& blueprint, X509* issuer, EVP_PKEY* issuer_key) {
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const std::shared_ptr<X509> owner(X509_new(), X509_free);
  X509* x509 = owner.get();
  std::array<unsigned char, sizeof(std::uint64_t)> random{};
  require(key && x509 != nullptr && RAND_bytes(random.data(), random.size()) == 1, "cannot make a key");
  const auto serial = std::bit_cast<std::uint64_t>(random) >> 1U;
  if (issuer == nullptr) issuer = x509;

  // Backdated for clocks that run behind.
  const auto skew = std::min<seconds>((blueprint.not_after - blueprint.now) / 10, std::chrono::minutes(10));
  const auto name = fmt::format("{} {:x}", blueprint.common_name, serial);
  X509_set_version(x509, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(x509), serial);
  ASN1_TIME_set(X509_getm_notBefore(x509), (blueprint.now - skew).time_since_epoch().count());
  ASN1_TIME_set(X509_getm_notAfter(x509), blueprint.not_after.time_since_epoch().count());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(x509, X509_get_subject_name(issuer));
  X509_set_pubkey(x509, key.get());

  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, x509, nullptr, nullptr, 0);
  for (const auto& [id, value] : blueprint.extensions) {
    const std::shared_ptr<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()),
                                                    X509_EXTENSION_free);
    require(extension && X509_add_ext(x509, extension.get(), -1) == 1, "cannot add " + value);
  }
  require(X509_sign(x509, issuer_key != nullptr ? issuer_key : key.get(), EVP_sha256()) > 0, "cannot sign");
  return {written([&](BIO* out) { return PEM_write_bio_X509(out, x509); }), written([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace

void require(bool ok, const std::string& what) {
  const char* reason = ok ? nullptr : ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  if (!ok) throw std::runtime_error(reason != nullptr ? what + ": " + reason : what);
}

Certificate::Certificate(X509* owned) : x509_(owned, X509_free) {}

std::vector<Certificate> Certificate::read_all(const std::string& pem) {
  std::vector<Certificate> certificates;
  const auto bio = reader(pem);
  while (X509* x509 = PEM_read_bio_X509(bio.get(), nullptr, nullptr, nullptr))
    certificates.push_back(Certificate(x509));
  ERR_clear_error();
  return certificates;
}

std::string Certificate::pem() const {
  return written([&](BIO* out) { return PEM_write_bio_X509(out, native()); });
}

Time Certificate::not_before() const { return to_time(X509_get0_notBefore(native())); }
Time Certificate::not_after() const { return to_time(X509_get0_notAfter(native())); }

bool Certificate::is_signed_by(const Certificate& authority) const {
  return quietly(X509_verify(native(), X509_get0_pubkey(authority.native())) == 1);
}

bool Certificate::goes_with(const std::string& key_pem) const {
  const auto key = read_key(key_pem);
  return quietly(key && X509_check_private_key(native(), key.get()) == 1);
}

bool Certificate::names(const std::string& host) const {
  return quietly(X509_check_host(native(), host.data(), host.size(), 0, nullptr) == 1 ||
                 X509_check_ip_asc(native(), host.c_str(), 0) == 1);
}

std::shared_ptr<EVP_PKEY> read_key(const std::string& pem) {
  // Without this, OpenSSL would ask the terminal for an encrypted key's password.
  const auto no_password = [](char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; };
  std::shared_ptr<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader(pem).get(), nullptr, no_password, nullptr),
                                EVP_PKEY_free);
  ERR_clear_error();
  return key;
}

KeyPair make_authority(Time now, seconds lifetime) {
  return make({"gpugate CA",
               now,
               now + lifetime,
               {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                {NID_key_usage, "critical,keyCertSign"},
                {NID_subject_key_identifier, "hash"}}},
              nullptr, nullptr);
}

KeyPair issue(const KeyPair& authority, const std::vector<std::string>& hosts, Time now, seconds lifetime) {
  const auto issuers = Certificate::read_all(authority.certificate);
  const auto key = read_key(authority.key);
  require(!issuers.empty() && key, "cannot read the certificate authority");
  std::vector<std::string> names;
  for (const auto& host : hosts) {
    const bool is_address =
        host.find(':') != std::string::npos || host.find_first_not_of("0123456789.") == std::string::npos;
    names.push_back((is_address ? "IP:" : "DNS:") + host);
  }
  return make({"gpugate",
               now,
               std::min(now + lifetime, issuers.front().not_after()),
               {{NID_basic_constraints, "critical,CA:FALSE"},
                {NID_key_usage, "critical,digitalSignature"},
                {NID_ext_key_usage, "serverAuth"},
                {NID_authority_key_identifier, "keyid"},
                {NID_subject_alt_name, fmt::format("{}", fmt::join(names, ","))}}},
              issuers.front().native(), key.get());
}

}  // namespace gpugate::certs
