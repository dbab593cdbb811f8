#pragma once

#include <deque>
#include <unordered_set>

#include "devices/pricing/price.hpp"
#include "quota/quota.hpp"

namespace gpugate::quota {

/// A pod as quotas see it, whether it exists or is only reserved.
struct Consumer {
  std::string uid;
  std::string name;
  std::string owner;
  ScopeFacts scope;
  Usage usage;
  std::string review{};  // of a reservation that may have to be undone

  [[nodiscard]] Amount against(const Quota& quota, const Limit& limit) const {
    return quota.covers(scope) ? limit.of(usage) : Amount();
  }
  bool operator==(const Consumer&) const = default;
};

/// Text that Kubernetes puts no limit on, at no more than the length of a uid.
std::string short_id(const std::string& id);

/// One line for each family.
Usage usage_of(std::span<const devices::PricedRequest> requests);

Consumer consumer_of(const api::Pod& pod, std::span<const devices::PricedRequest> requests);

struct LivePod {
  Consumer consumer;
  std::uint64_t version = 0;
  std::size_t owner_hash = 0;  // an index keeps this in place of the consumer's owner, to save memory
};

/// One namespace's live GPU pods, with running totals so that no check walks them.
class UsageIndex {
 public:
  void put(LivePod pod);
  void erase(std::string_view name);

  [[nodiscard]] const LivePod* find(std::string_view name) const { return lookup(pods_, name); }
  [[nodiscard]] const ByName<LivePod>& pods() const { return pods_; }
  [[nodiscard]] Amount used(const Quota& quota, const Limit& limit) const;
  /// This does walk them.
  [[nodiscard]] std::size_t owned_by(std::string_view owner) const;
  /// A watch that has reached this version knows of every pod here.
  [[nodiscard]] std::uint64_t newest_version() const;

 private:
  struct Total {
    ScopeFacts scope;
    std::string family;
    Charge charge;
  };

  void count(const Consumer& consumer, bool adding);

  ByName<LivePod> pods_;
  std::vector<Total> totals_;
  /// How many pods have each choice of models. What these count for is a maximum, so they are not in the totals.
  std::map<std::pair<ScopeFacts, Usage>, std::int64_t> undecided_;
};

/// The pods last seen to end. One that is forgotten only has its reservation expire the slow way.
class EndedPods {
 public:
  void add(const std::string& uid);
  [[nodiscard]] bool contains(const std::string& uid) const { return uids_.contains(uid); }

 private:
  std::deque<std::string> order_;
  std::unordered_set<std::string> uids_;
};

}  // namespace gpugate::quota
