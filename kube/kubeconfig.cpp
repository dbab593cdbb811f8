#include "kube/kubeconfig.hpp"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/yaml/document.hpp"
#include "kube/url.hpp"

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

/// Fills in an Access from the entries of one context.
class ContextReader {
 public:
  ContextReader(const AccessOptions& options, const StringMap& environment, Access& access)
      : options_(&options), environment_(&environment), access_(&access) {}

  void read_cluster(const Field& cluster, const fs::path& folder) {
    auto& access = *access_;
    access.insecure = options_->insecure || cluster["insecure-skip-tls-verify"].flag();
    if (!options_->insecure) access.ca_pem = read_pem(cluster, "certificate-authority", folder);
    if (access.insecure && !access.ca_pem.empty())
      cluster["insecure-skip-tls-verify"].fail("cannot go together with certificate-authority");
    auto server = parse_endpoint(cluster.required("server"), "http");
    if (!server || !server->scheme.starts_with("http")) cluster["server"].fail("is not an https:// or http:// URL");
    access.server = std::move(*server);
    const auto name = cluster["tls-server-name"].string();
    access.server_name = name.empty() ? access.server.host : name;
    const auto proxy = cluster["proxy-url"].string();
    access.proxy = proxy.empty() ? proxy_from(*environment_, access.server) : parse_endpoint(proxy, "http");
    if (!proxy.empty() && !access.proxy) cluster["proxy-url"].fail("is not an http://, https:// or socks5:// URL");

    const StringMap texts{{"server", cluster.required("server")},
                          {"tls-server-name", name},
                          {"certificate-authority-data", base64_encode(access.ca_pem)},
                          {"proxy-url", proxy}};
    for (const auto& [key, text] : texts) {
      if (!text.empty()) cluster_info_[key] = text;
    }
    if (access.insecure) cluster_info_["insecure-skip-tls-verify"] = true;
    for (const auto& entry : cluster["extensions"].items()) {
      if (entry["name"].text() == "client.authentication.k8s.io/exec" && entry["extension"].present())
        cluster_info_["config"] = entry["extension"].json();
    }
  }

  void read_user(const Field& user, const fs::path& folder) {
    auto& access = *access_;
    read_impersonation(user);
    // As with kubectl, no secret is sent in the clear.
    if (access.server.scheme != "https") return;
    access.token = user["token"].scalar();
    if (!user["tokenFile"].text().empty()) access.token_file = folder / user["tokenFile"].text();
    if (const auto name = user["username"].scalar(); !name.empty())
      access.basic_auth = name + ":" + user["password"].scalar();
    if (const auto provider = user["auth-provider"]; provider.present()) {
      access.token = provider["config"]["id-token"].scalar();
      if (provider["name"].text() != "oidc" || access.token.empty())
        provider.fail("only the id-token that kubectl has saved for oidc can be used; an exec plugin does the rest");
    }
    access.cert_pem = read_pem(user, "client-certificate", folder);
    access.key_pem = read_pem(user, "client-key", folder);
    if (user["exec"].present()) access.exec = read_exec(user["exec"], folder);
  }

  /// The command line's wins over the user's.
  void read_impersonation(const Field& user) {
    const auto& given = options_->as;
    auto& headers = access_->impersonation = {};
    const auto add = [&](const std::string& header, const std::string& value) {
      if (printable(value) != value) throw std::runtime_error(fmt::format("cannot impersonate \"{}\"", excerpt(value)));
      if (!value.empty()) headers.add("Impersonate-" + header, value);
    };
    add("User", given.user.empty() ? user["as"].scalar() : given.user);
    add("Uid", given.uid.empty() ? user["as-uid"].scalar() : given.uid);
    for (const auto& group : given.groups.empty() ? user["as-groups"].strings() : given.groups) add("Group", group);
    for (const auto& [key, values] : user["as-user-extra"].members()) {
      for (const auto& value : values.strings()) add("Extra-" + url_encode(key), value);
    }
    if (!headers.empty() && !headers.contains("Impersonate-User"))
      throw std::runtime_error("to impersonate a group or a UID, name a user too, with --as");
  }

 private:
  [[nodiscard]] ExecPlugin read_exec(const Field& exec, const fs::path& folder) const {
    ExecPlugin plugin{exec["args"].strings(), *environment_, options_->has_terminal, exec["installHint"].string()};
    const auto command = exec.required("command");
    plugin.command.insert(plugin.command.begin(),
                          command.find('/') == std::string::npos ? command : (folder / command).string());
    for (const auto& variable : exec["env"].items())
      plugin.env.add(variable["name"].scalar(), variable["value"].scalar());
    if (const auto mode = exec["interactiveMode"]; !mode.text().empty()) {
      plugin.interactive &= mode.choice({"Never", "IfAvailable", "Always"}) > 0;
      if (mode.text() == "Always" && !plugin.interactive)
        mode.fail("the plugin needs a terminal on standard input, and there is none");
    }
    json::object spec{{"interactive", plugin.interactive}};
    if (exec["provideClusterInfo"].flag()) spec["cluster"] = cluster_info_;
    const json::object info{{"apiVersion", exec.required("apiVersion")}, {"kind", "ExecCredential"}, {"spec", spec}};
    plugin.env.add("KUBERNETES_EXEC_INFO", json::serialize(info));
    return plugin;
  }

  const AccessOptions* options_;
  const StringMap* environment_;
  Access* access_;
  json::object cluster_info_;  // for an exec plugin
};

Access from_files(const std::vector<fs::path>& paths, const AccessOptions& options, const StringMap& environment) {
  auto context = options.context;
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
  ContextReader reader(options, environment, access);
  read_entry(files, "cluster", cluster, std::bind_front(&ContextReader::read_cluster, &reader));
  if (user.empty()) {
    reader.read_impersonation({});
  } else {
    read_entry(files, "user", user, std::bind_front(&ContextReader::read_user, &reader));
  }
  return access;
}

Access from_pod(const AccessOptions& options, const StringMap& environment) {
  const fs::path folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  Access access;
  access.server.host = access.server_name = environment.value("KUBERNETES_SERVICE_HOST");
  if (access.server.host.empty()) {
    throw std::runtime_error("no cluster was found: give --kubeconfig, set KUBECONFIG, or give --cluster with files");
  }
  if (const auto* port = environment.find("KUBERNETES_SERVICE_PORT")) access.server.port = *port;
  access.proxy = proxy_from(environment, access.server);
  access.ca_pem = read_file(folder / "ca.crt");
  access.insecure = options.insecure;
  access.token_file = folder / "token";
  access.in_cluster = true;
  access.name_space = trim(read_file(folder / "namespace"));
  ContextReader(options, environment, access).read_impersonation({});
  return access;
}

}  // namespace

Access find_access(const AccessOptions& options, const StringMap& environment) {
  if (!options.kubeconfig.empty()) return from_files({options.kubeconfig}, options, environment);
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
  if (!paths.empty()) return from_files(paths, options, environment);
  if (!options.context.empty()) throw std::runtime_error("--context was given, but there is no kubeconfig");
  return from_pod(options, environment);
}

}  // namespace gpugate::kube
