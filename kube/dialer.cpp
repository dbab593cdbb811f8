#include "kube/dialer.hpp"

#include <fmt/format.h>

#include <boost/asio/read.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/text.hpp"

namespace gpugate::kube {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
namespace ssl = asio::ssl;
using asio::use_awaitable;

/// OpenSSL knows only where the system that built it keeps them, and a static build runs on others.
void trust_system_roots(ssl::context& context) {
  context.set_default_verify_paths();
  for (const auto* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    boost::system::error_code missing;
    if (!context.load_verify_file(bundle, missing)) return;
  }
}

ssl::context trusting(const Access& access) {
  ssl::context context(ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  if (access.insecure) return context;
  context.set_verify_mode(ssl::verify_peer);
  // As in Go, any certificate that was given is an anchor, and not only a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.native_handle()), X509_V_FLAG_PARTIAL_CHAIN);
  boost::system::error_code error;
  if (access.ca_pem.empty()) {
    trust_system_roots(context);
  } else if (context.add_certificate_authority(asio::buffer(access.ca_pem), error)) {
    throw std::runtime_error("certificate-authority holds no certificate in PEM");
  }
  return context;
}

/// The check that failed, in the kubeconfig's terms.
std::string verification_failure(long code, const std::string& name) {
  switch (code) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return fmt::format("it is not valid for the name {}; tls-server-name can give another", name);
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
      return "it is signed by an unknown authority; check certificate-authority";
    default:
      return X509_verify_cert_error_string(code);
  }
}

Task<> start_tls(Stream& stream, ssl::context& context, std::string name) {
  auto* session = stream.add_tls(context);
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name.c_str()) != 1) {
    if (SSL_set1_host(session, name.c_str()) != 1) throw std::runtime_error("bad server name");
    SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
  }
  const auto error = co_await stream.handshake();
  if (!error) co_return;
  const auto code = SSL_get_verify_result(session);
  throw std::runtime_error(code == X509_V_OK || SSL_get_verify_mode(session) == SSL_VERIFY_NONE
                               ? "TLS handshake failed: " + error.message()
                               : "certificate verify failed: " + verification_failure(code, name));
}

Task<> tunnel_by_http(Stream& stream, const Endpoint& proxy, const Endpoint& server) {
  http::request<http::string_body> request(http::verb::connect, server.authority(), 11);
  request.set(http::field::host, server.authority());
  if (!proxy.user.empty())
    request.set(http::field::proxy_authorization, "Basic " + base64_encode(proxy.user + ":" + proxy.password));
  co_await http::async_write(stream, request, use_awaitable);
  beast::flat_buffer buffer;
  http::response_parser<http::string_body> parser;
  parser.skip(true);
  while (!parser.is_header_done()) co_await http::async_read_some(stream, buffer, parser, use_awaitable);
  const auto& answer = parser.get();
  if (answer.result_int() != 200)
    throw std::runtime_error(fmt::format("HTTP {} {}", answer.result_int(), excerpt(answer.reason())));
}

Task<std::string> send_and_read(Stream& stream, std::string bytes, std::size_t answer_size) {
  co_await asio::async_write(stream, asio::buffer(bytes), use_awaitable);
  bytes.resize(answer_size);
  co_await asio::async_read(stream, asio::buffer(bytes), use_awaitable);
  co_return bytes;
}

std::string with_length(const std::string& text) {
  if (text.size() > 255) throw std::runtime_error("a name or password is too long for SOCKS");
  return static_cast<char>(text.size()) + text;
}

/// RFC 1928, with the passwords of RFC 1929. The proxy resolves the name.
Task<> tunnel_by_socks(Stream& stream, const Endpoint& proxy, const Endpoint& server) {
  using namespace std::string_literals;
  auto message = proxy.user.empty() ? "\5\1\0"s : "\5\2\0\2"s;
  auto answer = co_await send_and_read(stream, message, 2);
  if (answer == "\5\2") {
    message = "\1" + with_length(proxy.user) + with_length(proxy.password);
    answer = co_await send_and_read(stream, message, 2);
  }
  if (answer[1] != 0) throw std::runtime_error("it wants another name or password");
  const auto port = parse_digits(server.port).value_or(0);
  message = "\5\1\0\3"s + with_length(server.host) + static_cast<char>(port / 256) + static_cast<char>(port % 256);
  answer = co_await send_and_read(stream, message, 5);
  if (answer[1] != 0) throw std::runtime_error(fmt::format("SOCKS error {}", static_cast<int>(answer[1])));
  // The rest is the proxy's own address, of which one byte has been read, and its port.
  const std::size_t rest_of_number = answer[3] == 1 ? 3 : 15;
  const auto rest = answer[3] == 3 ? static_cast<unsigned char>(answer[4]) : rest_of_number;
  message.clear();
  co_await send_and_read(stream, message, rest + 2);
}

Task<> open_socket(beast::tcp_stream& tcp, const Endpoint& endpoint, SteadyClock::duration timeout) {
  asio::ip::tcp::resolver resolver(tcp.get_executor());
  const auto addresses = co_await resolver.async_resolve(endpoint.host, endpoint.port, use_awaitable);
  tcp.expires_after(timeout);
  co_await tcp.async_connect(addresses, use_awaitable);
  tcp.socket().set_option(asio::ip::tcp::no_delay(true));
}

}  // namespace

std::string cause_of(const std::runtime_error& error) {
  const auto* io = dynamic_cast<const boost::system::system_error*>(&error);
  return io != nullptr ? io->code().message() : error.what();
}

Dialer::Dialer(const Access& access, const Credentials& credentials) : access_(&access), server_tls_(trusting(access)) {
  if (access.proxy && access.proxy->scheme == "https") {
    // Go holds a proxy to the cluster's authorities too.
    proxy_tls_.emplace(trusting(access));
  }
  if (credentials.cert_pem.empty()) return;
  boost::system::error_code error;
  if (server_tls_.use_certificate_chain(asio::buffer(credentials.cert_pem), error) ||
      server_tls_.use_private_key(asio::buffer(credentials.key_pem), ssl::context::pem, error)) {
    throw std::runtime_error("the client certificate and its key cannot be used: " + error.message());
  }
}

Task<> Dialer::connect(Stream& stream, SteadyClock::duration timeout) {
  auto& tcp = stream.tcp();
  if (const auto& proxy = access_->proxy) {
    try {
      co_await open_socket(tcp, *proxy, timeout);
      if (proxy_tls_) co_await start_tls(stream, *proxy_tls_, proxy->host);
      const auto tunnel = proxy->scheme.starts_with("socks") ? tunnel_by_socks : tunnel_by_http;
      co_await tunnel(stream, *proxy, access_->server);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("proxy {}: {}", proxy->authority(), cause_of(error)));
    }
  } else {
    co_await open_socket(tcp, access_->server, timeout);
  }
  if (access_->server.scheme == "https") co_await start_tls(stream, server_tls_, access_->server_name);
}

}  // namespace gpugate::kube
