#include "kube/watch.hpp"

#include <fmt/format.h>

#include <boost/json/monotonic_resource.hpp>

#include "api/metadata.hpp"
#include "base/text.hpp"

namespace gpugate::kube {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

/// As deep as the API server allows. One odd object that anyone can create must not stop a list.
constexpr JsonLimits api_limits{.depth = 10'100, .kept_values = 100'000'000};
constexpr int largest_page = 500;
constexpr std::size_t small_page_bytes = std::size_t{8} << 20U;
constexpr milliseconds first_back_off(100);
constexpr milliseconds longest_back_off(5000);
constexpr seconds look_again(10);
/// A quiet watch may get no bookmark for many minutes. The server ends it in this time, which shows that it was alive.
constexpr seconds watch_life(80);
constexpr seconds longest_silence(90);

json::value parse(std::string_view text, const FieldFilter& filter, json::storage_ptr storage = {}) {
  auto parsed = parse_json(text, filter, api_limits, std::move(storage));
  if (!parsed.error.empty()) throw std::runtime_error(parsed.error);
  return std::move(parsed.value);
}

std::string url(const Collection& collection, const StringMap& parameters) {
  return with_query(with_query(collection.path, parameters), collection.selectors);
}

}  // namespace

json::value parse_response(const Response& response, const FieldFilter& filter) {
  if (!response.ok()) throw ApiError(response);
  return parse(response.body, filter);
}

Collection collection_of(const api::Kind& kind, std::string_view name_space) {
  if (kind.only_name.empty()) return {path_of(kind, name_space), {}, kind.filter, kind.optional};
  const StringMap by_name{{"fieldSelector", fmt::format("metadata.name={}", kind.only_name)}};
  return {path_of(kind, kind.only_namespace), by_name, kind.filter, kind.optional};
}

Task<std::uint64_t> list(Client& client, const Collection& collection, const ObjectHandler& visit) {
  const FieldFilter filter{"", {{"metadata"}, {"items", collection.filter.members}}};
  std::string next;
  for (int page_size = largest_page, waits = 0;;) {
    auto page_url = url(collection, {{"limit", std::to_string(page_size)}, {"continue", next}});
    const auto response = co_await client.get(std::move(page_url));
    // Anyone can create objects of a megabyte each. They must not stop the list, or fill our memory.
    if (response.too_large && page_size > 1) {
      page_size = std::max(page_size / 8, 1);
      continue;
    }
    if (response.body.size() < small_page_bytes) page_size = std::min(page_size * 2, largest_page);
    // Waiting keeps the pages that were already read.
    if (response.status == 429 && !next.empty() && ++waits <= most_retries) {
      co_await pause(std::max(response.retry_after, seconds(1)));
      continue;
    }
    if (!response.ok()) throw ApiError(response);
    waits = 0;
    const auto page = parse(response.body, filter, json::make_shared_resource<json::monotonic_resource>());
    for (const auto& item : Field(page, filter)["items"].items()) visit(item);
    next = Field(page)["metadata"]["continue"].string();
    if (next.empty()) co_return api::read_version(Field(page));
  }
}

Task<> Watch::run(Client& client, Log log) {
  auto back_off = first_back_off;
  bool was_cut = false;
  for (;;) {
    const auto started = SteadyClock::now();
    auto wait = jittered(back_off);
    try {
      if (was_cut && !must_list_) must_list_ = co_await cluster_went_back(client);
      if (must_list_) co_await relist(client);
      was_cut = true;
      co_await follow(client, log);
    } catch (const ApiError& error) {
      wait = std::max<SteadyClock::duration>(wait, take_refusal(error, log));
    } catch (const std::runtime_error& error) {
      log.error("watch unreadable", {{"resource", name_}, {"error", error.what()}});
      must_list_ = true;
    }
    back_off =
        SteadyClock::now() - started > longest_back_off ? first_back_off : std::min(back_off * 2, longest_back_off);
    co_await pause(wait);
  }
}

seconds Watch::take_refusal(const ApiError& error, const Log& log) {
  const bool is_absent = collection_.optional && error.status() == 404;
  const bool is_forbidden = collection_.optional && error.status() == 403;
  const bool was_forbidden = forbidden_.exchange(error.status() == 403);
  if (!is_absent && !(is_forbidden && was_forbidden)) {
    log.warn(is_forbidden ? "watch forbidden; what was known is kept" : "watch interrupted",
             {{"resource", name_}, {"error", error.what()}});
  }
  must_list_ |= error.status() == 410 || is_absent || is_forbidden;
  if (!is_absent && !is_forbidden) return error.retry_after();
  // Only a 404 says that there are none. After a 403 they may all be there still.
  if (is_absent) {
    sink_.begin_list();
    sink_.end_list();
    last_heard_ = SteadyClock::now();
  }
  if (!synced()) ++lists_;
  return look_again;
}

Task<> Watch::relist(Client& client) {
  sink_.begin_list();
  const auto version = co_await list(client, collection_, sink_.put);
  sink_.end_list();
  position_ = version;
  last_heard_ = SteadyClock::now();
  must_list_ = false;
  forbidden_ = false;
  ++lists_;
}

/// After etcd is restored from a backup, a watch from our version would stay silent rather than fail.
Task<bool> Watch::cluster_went_back(Client& client) {
  auto first_item = url(collection_, {{"limit", "1"}});
  const auto response = co_await client.get(std::move(first_item));
  const FieldFilter filter{"", {{"metadata"}}};
  const auto page = parse_response(response, filter);
  co_return api::read_version(Field(page)) < position_;
}

Task<> Watch::follow(Client& client, const Log& log) {
  FieldFilter filter{"", {{"type"}, {"object", collection_.filter.members}}};
  const auto life = std::chrono::duration_cast<seconds>(jittered(watch_life)).count();
  Request request{"GET", url(collection_, {{"watch", "true"},
                                           {"allowWatchBookmarks", "true"},
                                           {"timeoutSeconds", std::to_string(life)},
                                           {"resourceVersion", std::to_string(position())}})};
  request.timeout = longest_silence;
  const Client::LineHandler on_line = [&](std::string_view line) { return take_event(line, filter, log); };
  const auto response = co_await client.send(request, &on_line);
  if (!response.ok()) throw ApiError(response);
  if (!must_list_) last_heard_ = SteadyClock::now();
}

bool Watch::take_event(std::string_view line, const FieldFilter& filter, const Log& log) {
  try {
    json::monotonic_resource arena(line.size());
    const auto event = parse(line, filter, &arena);
    const auto type = Field(event)["type"].text();
    // Nearly always a 410. Whatever it is, a list starts afresh.
    if (type == "ERROR") throw std::runtime_error(Field(parse(line, {}))["object"]["message"].string());
    const auto object = Field(event, filter)["object"];
    if (type == "DELETED") sink_.erase(object);
    if (type == "ADDED" || type == "MODIFIED") sink_.put(object);
    forbidden_ = false;
    position_ = std::max(position(), api::read_version(object));
    last_heard_ = SteadyClock::now();
  } catch (const std::runtime_error& error) {
    log.info("watch ended by an error; listing again", {{"resource", name_}, {"error", error.what()}});
    must_list_ = true;
  }
  return !must_list_;
}

}  // namespace gpugate::kube
