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

TEST_CASE("other ledgers are told apart") {
  const std::vector<std::pair<std::string, State>> rows{
      {"{version: '2', anything: else}", State::newer},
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
}

}  // namespace gpugate::quota
