// The least that a review can cost: gpugate's own server, answering a constant without reading the JSON.
// With "echo" it copies the request's UID into the answer, which makes it a webhook that allows everything.
// A base64 PATCH after that is sent back from /mutate.

#include <csignal>
#include <span>

#include "webhook/server/listener.hpp"

namespace {

using namespace gpugate;

server::HttpResponse allow(std::string_view body, std::string_view patch) {
  constexpr std::string_view key = R"("uid":")";
  std::string_view uid = "floor";
  if (const auto at = body.find(key); at != std::string_view::npos) {
    uid = body.substr(at + key.size());
    uid = uid.substr(0, uid.find('"'));
  }
  server::HttpResponse response;
  response.body.append(R"({"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":")");
  response.body.append(uid).append(R"(","allowed":true)");
  if (!patch.empty()) response.body.append(R"(,"patchType":"JSONPatch","patch":")").append(patch) += '"';
  response.body += "}}";
  response.content_type = "application/json";
  return response;
}

void serve(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4) throw std::runtime_error("usage: gpugate-floor CERT_FILE KEY_FILE PORT [echo [PATCH]]");
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  certs::ServingContext tls;
  const certs::CertificateFiles files({arguments[1], arguments[2], ""}, tls);
  const bool echo = arguments.size() > 4;
  const std::string_view patch = arguments.size() > 5 ? std::string_view(arguments[5]) : "";
  const auto handler = [&](const server::HttpRequest& request) {
    return allow(echo ? request.body : "", request.path == "/mutate" ? patch : "");
  };
  const server::Listener listener({.address = "127.0.0.1:" + arguments[3], .tls = &tls}, handler);
  int received = 0;
  sigwait(&signals, &received);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::span arguments(argv, static_cast<std::size_t>(argc));
    serve({arguments.begin(), arguments.end()});
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 2;
  }
}
