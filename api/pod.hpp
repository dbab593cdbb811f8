#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/kind.hpp"
#include "api/selectors.hpp"
#include "base/amount.hpp"
#include "base/string_map.hpp"

namespace gpugate::api {

enum class Role : std::uint8_t { init, sidecar, app };

struct Container {
  std::string name;
  Role role = Role::app;
  std::size_t index = 0;  // within initContainers or containers
  StringMap limits;
  StringMap requests;
  StringMap env;  // only the variables that some profile cares about
  bool has_env = false;
  bool privileged = false;
};

/// A pod with no such container is BestEffort.
bool has_cpu_or_memory(const Container& container);

/// A required node affinity as it is written, which a patch has to follow.
struct WrittenAffinity {
  bool has_affinity = false;
  bool has_node_affinity = false;
  std::vector<AffinityTerm> terms;
};

/// The parts of a pod or pod template that bear on GPUs and quotas.
struct Pod {
  std::string name_space;
  std::string name;
  std::string uid;
  std::string owner;       // the UID of its controller
  bool has_owner = false;  // of any sort
  std::uint64_t version = 0;
  StringMap labels;
  StringMap annotations;
  bool has_metadata = true;

  std::vector<Container> containers;  // in starting order: init containers first
  StringMap limits;                   // of the pod as a whole, which stand in for its containers'
  StringMap requests;
  std::string scheduler;
  std::string runtime_class;
  std::string service_account = "default";
  NodeConstraints nodes;
  WrittenAffinity affinity;
  std::vector<Toleration> tolerations;

  std::string priority_class;
  bool has_deadline = false;
  bool best_effort = true;
  bool cross_namespace_affinity = false;

  bool finished = false;
  std::optional<std::int64_t> grace_ends;  // Unix seconds; set once it is being deleted

  [[nodiscard]] bool names_scheduler(std::string_view wanted) const {
    return wanted == (scheduler.empty() ? "default-scheduler" : std::string_view(scheduler));
  }
  /// Whether it is small enough for work that is only advice. Reviews share threads and a lock.
  [[nodiscard]] bool is_modest() const;
  /// A pod that names its node passes no scheduler, and so need tolerate nothing.
  [[nodiscard]] bool tolerates(std::span<const Taint> taints) const;
};

const Kind& pod_kind();

/// Reads a pod or a pod template, from a review, a watch or a file alike. Of the containers' variables, only those in
/// `env_names` are kept. Like every reader here, it throws FieldError.
Pod read_pod(const Field& object, std::span<const std::string> env_names);

/// What a pod needs at its peak: the app containers and sidecars together, or an init container and the sidecars
/// before it. Containers are added in starting order.
template <class Total>
class Peak {
 public:
  void add(Role role, std::size_t container, const Total& amount) {
    if (role != Role::init) {
      running_ = running_ + amount;
      return;
    }
    init_ = (container == last_init_ ? init_ : running_) + amount;
    last_init_ = container;
    highest_init_ = larger(highest_init_, init_);
  }
  [[nodiscard]] Total total() const { return larger(highest_init_, running_); }

 private:
  Total running_{};
  Total init_{};
  Total highest_init_{};
  std::optional<std::size_t> last_init_;
};

}  // namespace gpugate::api
