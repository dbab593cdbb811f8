#include "webhook/admission/review.hpp"

#include <fmt/format.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/serialize.hpp>

#include "api/resource_quota.hpp"
#include "base/text.hpp"
#include "workloads/workload.hpp"

namespace gpugate::admission {
namespace {

constexpr std::string_view stable = "admission.k8s.io/v1";
constexpr std::string_view beta = "admission.k8s.io/v1beta1";

/// Text at a place that may be missing or of any type.
std::string_view text_at(const json::value& document, std::string_view pointer) {
  boost::system::error_code ignored;
  const auto* value = document.find_pointer(pointer, ignored);
  return value != nullptr && value->is_string() ? std::string_view(value->get_string()) : std::string_view{};
}

/// Workflow engines take a 403 as final, so a refusal that passes with time must not be one.
json::object status_of(const Refusal& refusal) {
  const auto status = [&](int code, std::string_view reason) {
    return json::object{{"status", "Failure"}, {"code", code}, {"reason", reason}, {"message", refusal.message}};
  };
  if (refusal.reason == Reason::bad_request) return status(400, "BadRequest");
  if (refusal.reason < Reason::owner_held_back && !refusal.is_steerable) return status(403, "Forbidden");
  auto passing =
      refusal.reason == Reason::unavailable ? status(503, "ServiceUnavailable") : status(429, "TooManyRequests");
  passing["details"].emplace_object()["retryAfterSeconds"] = 1;
  return passing;
}

}  // namespace

FieldFilter review_filter() {
  const auto object = (api::pod_kind().filter | api::resource_quota_kind().filter | api::budget_spec_filter() |
                       workloads::workload_filter())
                          .members;
  const FieldFilter request{"request",
                            {{"uid"},
                             {"kind"},
                             {"subResource"},
                             {"namespace"},
                             {"operation"},
                             {"dryRun"},
                             {"object", object},
                             {"oldObject", object}}};
  return {"", {{"apiVersion"}, {"kind"}, request}};
}

Review::Review(std::string_view body, const FieldFilter& filter, json::storage_ptr storage)
    : filter_(&filter), parsed_(parse_json(body, filter, review_limits, std::move(storage))) {
  envelope_.is_beta = text_at(parsed_.value, "/apiVersion") == beta;
  constexpr std::size_t longest_uid = 256;
  if (const auto uid = text_at(parsed_.value, "/request/uid"); uid.size() <= longest_uid) envelope_.uid = uid;
}

Request Review::request() const {
  const Field review(parsed_.value, *filter_);
  if (!parsed_.error.empty()) review.fail(parsed_.error);
  if (review["kind"].text() != "AdmissionReview") {
    review.fail(fmt::format("kind is \"{}\", not AdmissionReview", excerpt(review["kind"].text())));
  }
  if (!envelope_.is_beta && review["apiVersion"].text() != stable) {
    review.fail(fmt::format("apiVersion is \"{}\", not {} or {}", excerpt(review["apiVersion"].text()), stable, beta));
  }
  const auto body = review["request"];
  if (envelope_.uid.empty()) review.fail("request.uid is missing");
  if (!body["kind"].present()) body.fail("kind is missing");
  if (!body["operation"].present()) body.fail("operation is missing");

  Request request{.uid = envelope_.uid,
                  .group = body["kind"]["group"].string(),
                  .kind = body["kind"].required("kind"),
                  .name_space = body["namespace"].string(),
                  .dry_run = body["dryRun"].flag(),
                  .object = body["object"],
                  .old_object = body["oldObject"]};
  request.wants_forecast = request.dry_run;
  const auto operation = body["operation"].choice({"CREATE", "UPDATE", "DELETE", "CONNECT"});
  if (operation > 1 || !body["subResource"].text().empty()) {
    request.operation = Request::Operation::other;
    return request;
  }
  request.operation = static_cast<Request::Operation>(operation);
  if (!request.object.present()) body.fail("object is missing");
  if (request.operation == Request::Operation::update && !request.old_object.present())
    body.fail("oldObject is missing");
  if (request.name_space.empty()) request.name_space = request.object["metadata"]["namespace"].string();
  // With no namespace, no quota would apply.
  if (request.name_space.empty() && request.kind == "Pod") body.fail("namespace is missing");
  return request;
}

std::string Envelope::answer(const Decision& decision) const {
  json::monotonic_resource arena;
  json::object review({{"apiVersion", is_beta ? beta : stable}, {"kind", "AdmissionReview"}}, &arena);
  auto& response = review["response"].emplace_object();
  response["uid"] = uid;
  response["allowed"] = decision.allowed();
  if (decision.refusal && !decision.allowed()) response["status"] = status_of(*decision.refusal);
  if (!decision.patch.empty()) {
    response["patchType"] = "JSONPatch";
    response["patch"] = base64_encode(decision.patch);
  }
  if (const auto warnings = decision.all_warnings(); !warnings.empty())
    response["warnings"] = json::array(warnings.begin(), warnings.end());
  return json::serialize(review);
}

}  // namespace gpugate::admission
