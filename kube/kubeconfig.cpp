#include "kube/kubeconfig.hpp"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/yaml/document.hpp"

namespace gpugate::kube {
namespace {

namespace fs = std::filesystem;

struct File {
  fs::path folder;  // relative paths start here
  Document document;
};

/// Reads the first entry of that name, as kubectl does when it merges files.
void read_entry(const std::vector<File>& files, const std::string& kind, const std::string& name,
                const std::function<void(const Field&, const fs::path&)>& read) {
  for (const auto& file : files) {
    bool found = false;
    file.document.located([&] {
      for (const auto& entry : file.document.root()[kind + "s"].items()) {
        if (found || entry["name"].scalar() != name) continue;
        found = true;
        read(entry[kind], file.folder);
      }
    });
    if (found) return;
  }
  throw std::runtime_error(fmt::format("the kubeconfig has no {} named \"{}\"", kind, excerpt(name)));
}

std::string read_pem(const Field& entry, const std::string& key, const fs::path& folder) {
  if (const auto data = entry[key + "-data"]; !data.text().empty()) {
    auto decoded = base64_decode(data.text());
    if (!decoded) data.fail("is not base64");
    return std::move(*decoded);
  }
  return entry[key].text().empty() ? "" : read_file(folder / entry[key].text());
}

void read_cluster(const Field& cluster, const fs::path& folder, Access& access) {
  const auto server = cluster.required("server");
  if (!server.starts_with("https://")) cluster["server"].fail("must start with https://");
  const auto url = boost::urls::parse_uri(server);
  if (!url) cluster["server"].fail("is not a URL");
  if (cluster["insecure-skip-tls-verify"].flag()) {
    cluster["insecure-skip-tls-verify"].fail("gpugate always verifies the server; give certificate-authority instead");
  }
  if (!cluster["proxy-url"].text().empty()) cluster["proxy-url"].fail("proxies are not supported");

  access.host = url->host_address();
  if (!url->port().empty()) access.port = url->port();
  access.path_prefix = std::string_view(url->encoded_path());
  if (access.path_prefix.ends_with('/')) access.path_prefix.pop_back();
  if (access.host.empty()) cluster["server"].fail("names no host");
  access.server_name = cluster["tls-server-name"].text().empty() ? access.host : cluster["tls-server-name"].string();
  access.ca_pem = read_pem(cluster, "certificate-authority", folder);
}

ExecPlugin read_exec(const Field& exec, const fs::path& folder, const Access& access, const StringMap& environment) {
  ExecPlugin plugin{exec["args"].strings(), environment};
  const auto command = exec.required("command");
  plugin.command.insert(plugin.command.begin(),
                        command.find('/') == std::string::npos ? command : (folder / command).string());
  for (const auto& variable : exec["env"].items())
    plugin.env.add(variable["name"].scalar(), variable["value"].scalar());
  json::object spec{{"interactive", false}};
  if (exec["provideClusterInfo"].flag()) {
    spec["cluster"] = {{"server", "https://" + access.authority() + access.path_prefix},
                       {"certificate-authority-data", base64_encode(access.ca_pem)}};
  }
  const json::object info{{"apiVersion", exec.required("apiVersion")}, {"kind", "ExecCredential"}, {"spec", spec}};
  plugin.env.add("KUBERNETES_EXEC_INFO", json::serialize(info));
  return plugin;
}

void read_user(const Field& user, const fs::path& folder, const StringMap& environment, Access& access) {
  for (const auto* key : {"auth-provider", "username", "as"}) {
    if (user[key].present()) user[key].fail("is not supported; use a token, a client certificate or an exec plugin");
  }
  access.token = user["token"].scalar();
  if (!user["tokenFile"].text().empty()) access.token_file = folder / user["tokenFile"].text();
  access.cert_pem = read_pem(user, "client-certificate", folder);
  access.key_pem = read_pem(user, "client-key", folder);
  if (user["exec"].present()) access.exec = read_exec(user["exec"], folder, access, environment);
}

Access from_files(const std::vector<fs::path>& paths, std::string context, const StringMap& environment) {
  std::vector<File> files;
  for (const auto& path : paths) {
    files.push_back({fs::absolute(path).parent_path(), parse_single(read_file(path), path.string())});
    const auto& document = files.back().document;
    if (context.empty()) document.located([&] { context = document.root()["current-context"].scalar(); });
  }
  if (context.empty()) throw std::runtime_error("the kubeconfig has no current-context; give --context");

  Access access;
  std::string cluster;
  std::string user;
  read_entry(files, "context", context, [&](const Field& entry, const fs::path& /*folder*/) {
    cluster = entry.required("cluster");
    user = entry["user"].scalar();
    access.name_space = entry["namespace"].scalar();
  });
  read_entry(files, "cluster", cluster,
             [&](const Field& entry, const fs::path& folder) { read_cluster(entry, folder, access); });
  if (user.empty()) return access;
  read_entry(files, "user", user,
             [&](const Field& entry, const fs::path& folder) { read_user(entry, folder, environment, access); });
  return access;
}

Access from_pod(const StringMap& environment) {
  const fs::path folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  Access access;
  access.host = access.server_name = environment.value("KUBERNETES_SERVICE_HOST");
  if (access.host.empty()) {
    throw std::runtime_error("no cluster was found: give --kubeconfig, set KUBECONFIG, or give --cluster with files");
  }
  if (const auto* port = environment.find("KUBERNETES_SERVICE_PORT")) access.port = *port;
  access.ca_pem = read_file(folder / "ca.crt");
  access.token_file = folder / "token";
  access.in_cluster = true;
  access.name_space = trim(read_file(folder / "namespace"));
  return access;
}

}  // namespace

std::string Access::authority() const {
  return boost::urls::url().set_host_address(host).encoded_host().decode() + ":" + port;
}

Access find_access(const AccessOptions& options, const StringMap& environment) {
  if (!options.kubeconfig.empty()) return from_files({options.kubeconfig}, options.context, environment);
  std::vector<fs::path> paths;
  if (const auto listed = environment.value("KUBECONFIG"); !listed.empty()) {
    for (const auto path : split(listed, ':')) {
      if (fs::exists(path)) paths.emplace_back(path);
    }
    // Falling back would reach a cluster that the user did not name.
    if (paths.empty()) throw std::runtime_error(fmt::format("KUBECONFIG names no file that exists: {}", listed));
  } else if (const auto* home = environment.find("HOME")) {
    std::error_code ignored;
    if (const auto path = fs::path(*home) / ".kube/config"; fs::exists(path, ignored)) paths.push_back(path);
  }
  if (!paths.empty()) return from_files(paths, options.context, environment);
  if (!options.context.empty()) throw std::runtime_error("--context was given, but there is no kubeconfig");
  return from_pod(environment);
}

}  // namespace gpugate::kube
