#pragma once

#include "base/json/parse.hpp"
#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

inline constexpr JsonLimits review_limits{.depth = 100, .kept_values = 300'000};

/// The fields of an AdmissionReview, and of every kind that is judged, that the pipeline reads.
FieldFilter review_filter();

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
  /// The filter is one from `review_filter`, and must outlive this.
  Review(std::string_view body, const FieldFilter& filter, json::storage_ptr storage = {});

  [[nodiscard]] const Envelope& envelope() const { return envelope_; }

  /// Throws FieldError if the review is broken. The request points into this object.
  [[nodiscard]] Request request() const;

 private:
  const FieldFilter* filter_;
  ParsedJson parsed_;
  Envelope envelope_;
};

}  // namespace gpugate::admission
