#include "quota/ledger/format.hpp"
#include "support.hpp"

namespace gpugate::quota {

using State = StoredLedger::State;

TEST_CASE("a ledger of format 1 opens whole, and is written back the same") {
  // Releases have stored this. It must never be edited to suit the code.
  const std::string stored =
      R"({"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"gpugate-ledger-team","labels":)"
      R"({"gpugate.io/ledger":"team"},"resourceVersion":"90"},"data":{"version":"1","mark":"77","reservations":)"
      R"("[{\"uid\":\"u\",\"name\":\"p\",\"owner\":\"o\",\"terminating\":true,\"bestEffort\":true,)"
      R"(\"crossNamespace\":true,\"priorityClass\":\"high\",\"charge\":{\"hami\":[2,800,60,61]}}]"}})";
  const quota::Consumer reservation{
      "u", "p", "o", {true, true, true, "high"}, {{"hami", {Amount(2), Amount(800), Amount(60), Amount(61)}}}};
  const auto opened = decode_ledger(test::yaml(stored).root());
  CHECK(opened.state == State::good);
  CHECK(opened.ledger == quota::Ledger{77, {reservation}});
  CHECK(encode_ledger(opened.ledger, "team", opened.version) == stored);
}

TEST_CASE("a ledger of format 2 opens whole, and is written back the same") {
  // As above.
  const std::string stored =
      R"({"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"gpugate-ledger-budget.b","labels":)"
      R"({"gpugate.io/ledger":"budget.b","gpugate.io/ledger-version":"2"},"resourceVersion":"90"},"data":)"
      R"({"version":"2","mark":"77","reservations":"[{\"uid\":\"u\",\"name\":\"team/p\",\"review\":\"r\",)"
      R"(\"charge\":{\"hami\":[2,800,0,0],\"model:hami:Tesla T4\":[2,300,0,0]}}]","namespaceMark":"55"}})";
  const quota::Usage usage{{"hami", {Amount(2), Amount(800), {}, {}}},
                           {"model:hami:Tesla T4", {Amount(2), Amount(300), {}, {}}}};
  const quota::Consumer reservation{"u", "team/p", "", {false, false, false, ""}, usage, "r"};
  const auto opened = decode_ledger(test::yaml(stored).root());
  CHECK(opened.state == State::good);
  CHECK(opened.ledger == quota::Ledger{77, {reservation}, 55});
  CHECK(encode_ledger(opened.ledger, "budget.b", opened.version) == stored);
}

TEST_CASE("format 2 is written only where format 1 has no place for something") {
  const quota::Consumer plain{"u", "p", "", {}, {{"hami", {}}, {"slice:nvidia.com/mig-1g.5gb", {}}}};
  auto of_a_model = plain;
  of_a_model.usage.push_back({"model:hami:T4", {}});
  auto of_a_review = plain;
  of_a_review.review = "r";
  const std::vector<std::tuple<std::string, std::vector<quota::Consumer>, std::string>> rows{
      {"team", {}, "1"},     {"team", {plain}, "1"}, {"team", {plain, of_a_model}, "2"}, {"team", {of_a_review}, "2"},
      {"budget.b", {}, "2"},
  };
  for (const auto& [key, reservations, format] : rows) {
    const auto written = test::yaml(encode_ledger({1, reservations}, key, 0));
    CHECK(written.root()["data"]["version"].text() == format);
  }
}

TEST_CASE("other ledgers are told apart") {
  const std::vector<std::pair<std::string, State>> rows{
      {"{version: '3', anything: else}", State::newer},
      {"{version: '2', mark: '1', reservations: '[]'}", State::damaged},
      {"{}", State::damaged},
      {"{version: '1', mark: x, reservations: '[]'}", State::damaged},
      {"{version: '1', mark: '1', reservations: '['}", State::damaged},
      {R"({version: '1', mark: '1', reservations: '[{"uid":"u","name":"p"}]'})", State::damaged},
  };
  for (const auto& [data, state] : rows) {
    INFO(data);
    CHECK(decode_ledger(test::yaml("data: " + data).root()).state == state);
  }
}

TEST_CASE("a full ledger of the longest names fits in a ConfigMap") {
  const std::string uid(36, 'u');
  const std::string name(253, 'n');
  const Amount huge(999'999'999);
  const quota::Consumer longest{uid, name, uid, {true, true, true, name}, {{"hami", {huge, huge, huge, huge}}}};
  CHECK(encode_ledger({1, std::vector(quota::ledger_capacity, longest)}, "team", 1).size() < 1U << 20U);

  for (const int models : {0, 3, 40}) {
    auto extended = longest;
    extended.name = std::string(63, 's') + "/" + name;
    extended.review = uid;
    for (int i = 0; i < models; ++i)
      extended.usage.push_back({fmt::format("model:hami:{:63}", i), {huge, huge, huge, huge}});
    quota::Ledger full;
    while (full.load() < quota::ledger_capacity) full.reservations.push_back(extended);
    CHECK(encode_ledger(full, "budget.b", 1).size() < 1U << 20U);
  }
}

}  // namespace gpugate::quota
