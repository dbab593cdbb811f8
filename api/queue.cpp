#include "api/queue.hpp"

#include <cmath>

#include "api/metadata.hpp"

namespace gpugate::api {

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
          object["spec"]["capability"].string_map(), std::nullopt};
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
  Queue queue{object["metadata"]["name"].scalar(), spec["parentQueue"].scalar(), {}, std::nullopt};
  // To KAI, a limit that is not set is 0, and a negative one is none.
  constexpr double as_good_as_none = 1e12;
  if (const double limit = spec["resources"]["gpu"]["limit"].number(); limit >= 0 && limit < as_good_as_none) {
    constexpr double rounding_error = 1e-6;
    queue.gpu_hundredths = Amount(std::llround(std::floor((limit * 100) + rounding_error)));
  }
  return queue;
}

}  // namespace gpugate::api
