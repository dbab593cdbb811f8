#include "cli/serve/serve.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <csignal>

#include "cli/serve/stderr_log.hpp"
#include "cli/sources.hpp"
#include "webhook/controllers/certificate_controller.hpp"
#include "webhook/server/routes.hpp"

namespace gpugate::cli {
namespace {

using std::chrono::seconds;

constexpr std::chrono::minutes driver_upgrade_time(30);
constexpr seconds drain_timeout(20);

certs::RenewalPolicy renewal_policy(const ServeOptions& options, const std::string& own_namespace) {
  const auto service = fmt::format("{}.{}.svc", options.service_name, own_namespace);
  return {{service, service + ".cluster.local"},
          std::chrono::duration_cast<seconds>(options.ca_lifetime),
          std::chrono::duration_cast<seconds>(options.cert_lifetime)};
}

/// The running webhook. The thread that calls `run` keeps the cache, the ledgers and the certificates; reviews are
/// answered on the listener's threads.
class Service {
 public:
  Service(const ServeOptions& options, const config::Config& config)
      : options_(&options),
        log_(stderr_log(options.log_level)),
        cache_(config, {.log = log_, .linger = driver_upgrade_time}),
        tls_(options.client_names),
        files_({options.cert_file, options.key_file, options.client_ca_file}, tls_) {}

  void embed(const std::vector<std::string>& paths, std::istream& input, const std::string& own_namespace) {
    load_files(paths, "default", input, cache_);
    static_cast<void>(malloc_trim(0));
    cluster_ = &embedded_.emplace(cache_);
    if (tls_.has_certificate()) return;
    auto policy = renewal_policy(*options_, own_namespace);
    policy.hosts.insert(policy.hosts.end(), {"localhost", "127.0.0.1"});
    const auto now = std::chrono::floor<seconds>(std::chrono::system_clock::now());
    tls_.serve(certs::renewed({}, policy, false, now).serving);
  }

  void connect(kube::Access access, const std::string& own_namespace) {
    const Executor executor = io_.get_executor();
    auto& client = client_.emplace(executor, std::move(access));
    cluster_ = &live_.emplace(executor, client, cache_, own_namespace, log_);
    spawn(executor, live_->run());
    if (tls_.has_certificate()) return;
    const controllers::CertificateOptions certificates{own_namespace, options_->cert_secret, options_->webhook_name,
                                                       renewal_policy(*options_, own_namespace)};
    spawn(executor, certificates_.emplace(executor, client, certificates, tls_, log_).run());
  }

  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  Service(Service&&) = delete;
  Service& operator=(Service&&) = delete;
  ~Service() {
    if (health_) health_->stop();
    if (webhook_) webhook_->stop();
  }

  void run() {
    server::Limits limits;
    limits.connections = options_->max_connections;
    limits.buffered_bytes = options_->max_buffered_mib << 20U;
    limits.request_time = options_->request_timeout;
    const auto threads = options_->threads > 0 ? options_->threads : server::available_cores();
    const server::WebhookRoutes routes(*cluster_, metrics_, log_);
    webhook_ = listen({options_->listen, threads, limits, &tls_, log_}, routes);

    limits = {.body_bytes = limits.small_body_bytes, .connections = 256, .request_time = limits.request_time};
    const server::HealthRoutes health_routes{[this] { return obstacle(); }, [this] { return scrape(); }};
    health_ = listen({options_->health_listen, 1, limits, nullptr, log_}, health_routes);

    log_.info("listening",
              {{"webhook", webhook_->address()}, {"health", health_->address()}, {"version", GPUGATE_VERSION}});
    spawn(io_.get_executor(), poll_files());
    spawn(io_.get_executor(), await_shutdown());
    io_.run();
    log_.info("stopped");
  }

 private:
  template <class Routes>
  static std::unique_ptr<server::Listener> listen(server::Listener::Options options, Routes routes) {
    return std::make_unique<server::Listener>(
        std::move(options),
        [routes = std::move(routes)](const server::HttpRequest& request) { return routes.respond(request); });
  }

  [[nodiscard]] std::string scrape() const {
    return metrics_.render(
        {&cache_, live_ ? &*live_ : nullptr, &tls_, webhook_.get(), GPUGATE_VERSION, obstacle().empty()});
  }

  [[nodiscard]] std::string_view obstacle() const {
    if (stopping_) return "shutting down";
    if (!cluster_->ready()) return "the first lists are not complete";
    return tls_.has_certificate() ? "" : "there is no trusted certificate yet";
  }

  Task<> poll_files() {
    for (;;) {
      co_await pause(seconds(1));
      files_.poll(log_);
    }
  }

  /// This thread runs on throughout, since the reviews that are draining still need the ledger.
  Task<> await_shutdown() {
    co_await signals_.async_wait(asio::use_awaitable);
    log_.info("shutting down");
    stopping_ = true;
    webhook_->wind_down();
    co_await pause(options_->shutdown_delay);
    co_await webhook_->drain(drain_timeout);
    io_.stop();
  }

  const ServeOptions* options_;
  Log log_;
  cache::Cache cache_;
  certs::ServingContext tls_;
  certs::CertificateFiles files_;
  server::Metrics metrics_;
  std::atomic<bool> stopping_ = false;
  // These outlive io_, which may hold a review that is waiting to return to them.
  std::unique_ptr<server::Listener> webhook_;
  std::unique_ptr<server::Listener> health_;
  asio::io_context io_{1};
  asio::signal_set signals_{io_, SIGTERM, SIGINT};
  std::optional<kube::Client> client_;
  std::optional<controllers::LiveCluster> live_;
  std::optional<controllers::EmbeddedCluster> embedded_;
  std::optional<controllers::CertificateController> certificates_;
  controllers::Cluster* cluster_ = nullptr;
};

}  // namespace

int serve(const CommonOptions& common, const ServeOptions& options, const Terminal& terminal) {
  // Large bodies and list pages go back to the system when they are freed.
  constexpr int large_allocation = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, large_allocation);  // NOLINT(concurrency-mt-unsafe): there is one thread so far
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));

  auto config = config::load_config(common.files);
  std::optional<kube::Access> access;
  if (common.cluster.empty()) access = find_access(common.access, terminal.environment);
  if (access && (access->insecure || access->server.scheme != "https")) {
    throw std::runtime_error(
        "serve always verifies the API server: give an https:// server and its certificate-authority, without "
        "insecure-skip-tls-verify");
  }
  auto own_namespace =
      common.name_space.empty() && access && access->in_cluster ? access->name_space : common.name_space;
  if (own_namespace.empty()) own_namespace = "gpugate";
  config.exempt_namespaces.push_back(own_namespace);

  Service service(options, config);
  if (access) {
    service.connect(std::move(*access), own_namespace);
  } else {
    service.embed(common.cluster, *terminal.in, own_namespace);
  }
  service.run();
  return 0;
}

}  // namespace gpugate::cli
