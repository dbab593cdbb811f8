#pragma once

#include "base/json/parse.hpp"
#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

inline constexpr JsonLimits review_limits{.depth = 100, .kept_values = 300'000};

/// What it takes to answer a review.
struct Envelope {
  std::string uid;  // empty if none could be read: there is then no way to answer with a review
  bool is_beta = false;

  /// The reply, in the version that was sent.
  [[nodiscard]] std::string answer(const Decision& decision) const;
};

/// An AdmissionReview as it arrived, whole or broken.
class Review {
 public:
  /// The sieve is one from `review_filter`.
  Review(std::string_view body, const FieldFilter& filter, json::storage_ptr storage = {});

  [[nodiscard]] const Envelope& envelope() const { return envelope_; }

  /// Throws FieldError if the review is broken. The request points into this object.
  [[nodiscard]] Request request() const;

 private:
  ParsedJson parsed_;
  Envelope envelope_;
};

}  // namespace gpugate::admission
