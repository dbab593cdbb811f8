#include "kube/credentials.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <csignal>

#include "api/metadata.hpp"
#include "base/files.hpp"
#include "base/json/parse.hpp"
#include "base/text.hpp"

namespace gpugate::kube {
namespace {

constexpr std::chrono::seconds plugin_timeout(60);
/// The kubelet rotates a token long before it expires.
constexpr std::chrono::seconds token_file_life(60);
constexpr std::chrono::years no_expiry(100);
constexpr std::size_t largest_output = 1U << 20U;

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Everything up to the end of the stream; empty if that takes too long or is too much.
std::optional<std::string> read_to_end(int descriptor, std::chrono::seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::string output;
  std::array<char, 4096> block{};
  while (std::chrono::steady_clock::now() < deadline && output.size() < largest_output) {
    pollfd readable{descriptor, POLLIN, 0};
    if (poll(&readable, 1, 1000) <= 0) continue;
    const auto size = read(descriptor, block.data(), block.size());
    if (size <= 0) return output;
    output.append(block.data(), static_cast<std::size_t>(size));
  }
  return std::nullopt;
}

std::string run(ExecPlugin plugin) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : plugin.env) {
    if (plugin.env.find(name) == &value) variables.push_back(fmt::format("{}={}", name, value));
  }
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  if (!plugin.interactive) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, plugin.command.front().c_str(), &actions, nullptr,
                                   pointers_to(plugin.command).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  close(pipe_ends[1]);
  auto output =
      failure == 0 ? read_to_end(pipe_ends[0], plugin.interactive ? no_expiry : plugin_timeout) : std::nullopt;
  close(pipe_ends[0]);
  if (failure != 0) {
    throw std::runtime_error(fmt::format("cannot start it: {}{}{}", std::generic_category().message(failure),
                                         plugin.install_hint.empty() ? "" : ". ",
                                         boost::replace_all_copy(std::string(trim(plugin.install_hint)), "\n", " ")));
  }

  if (!output) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (!output) throw std::runtime_error(fmt::format("no answer of under 1 MiB within {} s", plugin_timeout.count()));
  if (status != 0) throw std::runtime_error("it failed");
  return std::move(*output);
}

std::string bearer(std::string_view token) {
  if (token.find_first_of("\r\n") != std::string::npos) throw std::runtime_error("the token has a line break");
  return token.empty() ? "" : fmt::format("Bearer {}", token);
}

/// The file's token, which is the fresher, unless it cannot be read and the kubeconfig has one of its own.
std::string current_token(const Access& access) {
  try {
    return access.token_file.empty() ? access.token : std::string(trim(read_file(access.token_file)));
  } catch (const std::runtime_error&) {
    if (access.token.empty()) throw;
    return access.token;
  }
}

Credentials ask_plugin(const ExecPlugin& plugin) {
  try {
    const auto answer = parse_json(run(plugin), {}, {.depth = 16, .kept_values = 1000});
    if (!answer.error.empty()) throw std::runtime_error(answer.error);
    const auto status = Field(answer.value)["status"];
    Credentials given{bearer(status["token"].text()), status["clientCertificateData"].string(),
                      status["clientKeyData"].string(), no_expiry};
    if (given.authorization.empty() && given.cert_pem.empty())
      throw std::runtime_error("it gave no token or certificate");
    if (const auto expiry = status["expirationTimestamp"]; expiry.present())
      given.life = std::min(given.life, std::chrono::seconds(api::read_unix_time(expiry) - std::time(nullptr)));
    return given;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("credential plugin {}: {}", plugin.command.front(), error.what()));
  }
}

}  // namespace

Credentials fetch_credentials(const Access& access) {
  auto authorization = bearer(current_token(access));
  if (authorization.empty() && !access.basic_auth.empty()) authorization = "Basic " + base64_encode(access.basic_auth);
  if (access.exec && authorization.empty() && access.cert_pem.empty()) return ask_plugin(*access.exec);
  return {std::move(authorization), access.cert_pem, access.key_pem, token_file_life};
}

}  // namespace gpugate::kube
