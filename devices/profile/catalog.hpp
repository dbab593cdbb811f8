#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "devices/profile/profile.hpp"

namespace gpugate::devices {

/// The profile whose scheduler serves those that name none.
inline constexpr std::string_view leading_profile = "hami";

/// Two profiles read the same resource.
struct ProfileClash : std::invalid_argument {
  ProfileClash(const Profile& first, const Profile& second, const std::string& resource);
  std::array<std::string, 2> names;
};

/// The profiles in force, with the indexes that requests need. Others keep pointers into it, so it is not copied.
class Catalog {
 public:
  struct ResourceUse {
    const Profile* profile;
    Value value;
  };

  /// Throws ProfileClash.
  explicit Catalog(std::vector<Profile> profiles = {});
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  Catalog(Catalog&&) = default;
  Catalog& operator=(Catalog&&) = default;
  ~Catalog() = default;

  [[nodiscard]] const std::vector<Profile>& all() const { return profiles_; }
  [[nodiscard]] const std::vector<const Profile*>& enabled() const { return enabled_; }
  /// Of those: the ones that are asked through annotations, that can be, and that hide devices from other containers.
  [[nodiscard]] const std::vector<const Profile*>& sharers() const { return sharers_; }
  [[nodiscard]] const std::vector<const Profile*>& annotation_readers() const { return annotation_readers_; }
  [[nodiscard]] const std::vector<const Profile*>& hiders() const { return hiders_; }
  [[nodiscard]] const Profile* find(std::string_view name) const;

  /// The enabled profiles that read a resource.
  [[nodiscard]] std::span<const ResourceUse> uses_of(std::string_view resource) const;
  [[nodiscard]] const Profile* slicer_of(std::string_view resource) const;
  /// Whether an enabled profile reads it, as one of its figures or as a slice.
  [[nodiscard]] bool reads(std::string_view resource) const {
    return !uses_of(resource).empty() || slicer_of(resource) != nullptr;
  }
  /// Whether a vendor's own plugin serves it, whoever else does.
  [[nodiscard]] bool is_stock(std::string_view resource) const { return includes(stock_names_, resource); }
  /// Whether its pods are placed by the leading profile's scheduler.
  [[nodiscard]] bool is_led(const Profile& profile) const {
    return leader_ != nullptr && !profile.scheduler_name().empty() &&
           profile.scheduler_name() == leader_->scheduler_name();
  }
  /// The variable with which a container asks the runtime for cards behind every scheduler's back.
  [[nodiscard]] std::string_view visible_devices() const {
    return leader_ != nullptr ? leader_->mutation.env.visible_devices : std::string_view();
  }
  [[nodiscard]] const std::vector<std::string>& resource_names() const { return resource_names_; }
  [[nodiscard]] const std::vector<std::string>& model_labels() const { return model_labels_; }
  [[nodiscard]] const std::vector<std::string>& env_names() const { return env_names_; }
  [[nodiscard]] const std::vector<std::string>& helper_namespaces() const { return helper_namespaces_; }

 private:
  void index(const Profile& profile);

  std::vector<Profile> profiles_;
  const Profile* leader_;
  std::vector<std::string> stock_names_;
  std::vector<std::string> model_labels_;
  std::vector<const Profile*> enabled_;
  std::vector<const Profile*> slicers_;
  std::vector<const Profile*> sharers_;
  std::vector<const Profile*> annotation_readers_;
  std::vector<const Profile*> hiders_;
  ByName<std::vector<ResourceUse>> uses_;
  std::vector<std::string> resource_names_;
  std::vector<std::string> env_names_;
  std::vector<std::string> helper_namespaces_;
};

}  // namespace gpugate::devices
