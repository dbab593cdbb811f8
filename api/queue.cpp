#include "api/queue.hpp"

#include <cmath>

#include "api/metadata.hpp"

namespace gpugate::api {
namespace {

/// To KAI, a ceiling that is not set is 0, and a negative one is none.
std::optional<Amount> read_hundredths(const Field& field) {
  constexpr double as_good_as_none = 1e12;
  constexpr double rounding_error = 1e-6;
  const double gpus = field.number();
  if (gpus < 0 || gpus >= as_good_as_none) return std::nullopt;
  return Amount(std::llround(std::floor((gpus * 100) + rounding_error)));
}

}  // namespace

const Kind& volcano_queue_kind() {
  static const Kind kind{.api_version = "scheduling.volcano.sh/v1beta1",
                         .name = "Queue",
                         .plural = "queues",
                         .optional = true,
                         .filter = {"", {metadata_filter(), {"spec", {{"parent"}, {"capability"}}}}}};
  return kind;
}

Queue read_volcano_queue(const Field& object) {
  const auto parent = object["spec"]["parent"].scalar();
  return {object["metadata"]["name"].scalar(), parent.empty() ? "root" : parent,
          object["spec"]["capability"].string_map()};
}

const Kind& kai_queue_kind() {
  static const Kind kind{.api_version = "scheduling.run.ai/v2",
                         .name = "Queue",
                         .plural = "queues",
                         .optional = true,
                         .filter = {"", {metadata_filter(), {"spec", {{"parentQueue"}, {"resources"}}}}}};
  return kind;
}

Queue read_kai_queue(const Field& object) {
  const auto spec = object["spec"];
  const auto gpus = spec["resources"]["gpu"];
  return {object["metadata"]["name"].scalar(),
          spec["parentQueue"].scalar(),
          {},
          read_hundredths(gpus["limit"]),
          read_hundredths(gpus["quota"])};
}

}  // namespace gpugate::api
