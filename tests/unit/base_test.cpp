#include <boost/json/serialize.hpp>

#include "base/json/parse.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "kube/url.hpp"
#include "support.hpp"

namespace gpugate {

TEST_CASE("a field filter keeps what it names") {
  struct Row {
    std::string name, text, kept, error;
  };
  const FieldFilter filter{"", {{"a"}, {"list", {{"b"}}}}};
  const std::vector<Row> rows{
      {"all beneath a leaf", R"({"a":{"x":[1,{"y":null}]},"z":1})", R"({"a":{"x":[1,{"y":null}]}})", ""},
      {"through lists", R"({"list":[{"b":1,"c":{"b":2}},{"c":[3],"b":true}]})", R"({"list":[{"b":1},{"b":true}]})", ""},
      {"not a namesake that is skipped", R"({"z":{"a":1},"a":2})", R"({"a":2})", ""},
      {"escapes in keys and values", R"({"z\n":"\t","\u0061":"x\ny"})", R"({"a":"x\ny"})", ""},
      {"what came before an error", R"({"a":"uid","z":[)", R"({"a":"uid"})", "broken JSON at byte 16: incomplete JSON"},
      {"skipped parts have the depth limit too", R"({"z":[[[[[]]]]]})", "{}",
       "the JSON is nested deeper than 5 levels"},
      {"text after the end", "{} x", "{}", "broken JSON at byte 3: text after the end"},
      {"too many values", R"({"a":[1,2,3,4,5,6,7]})", R"({"a":[1,2,3,4,5,6]})",
       "the JSON has more than 8 fields that matter"},
  };
  for (const auto& row : rows) {
    INFO(row.name);
    const auto parsed = parse_json(row.text, filter, {.depth = 5, .kept_values = 8});
    CHECK(json::serialize(parsed.value) == row.kept);
    CHECK(parsed.error == row.error);
  }
}

TEST_CASE("users' text stays text") {
  CHECK(printable("caf\xc3\xa9") == "caf\xc3\xa9");
  CHECK(printable("a\nb\x1b[2J") == "a\\nb\\x1b[2J");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
  CHECK(printable("cut \xe2\x82") == "cut \\xe2\\x82");
  CHECK(excerpt(std::string(500, 'x')) == std::string(120, 'x') + "...");
  CHECK(kube::url_encode("../a b?c=d") == "..%2Fa%20b%3Fc%3Dd");
  CHECK(kube::url_encode("..") == "%2E%2E");
}

TEST_CASE("a log entry is one line of JSON, at or above the level") {
  std::vector<std::string> lines;
  const Log log(Log::Level::info, [&](std::string_view line) { lines.emplace_back(line); });
  log.debug("hidden");
  log.warn("refused", {{"name", "x\"}\n{\"msg\":\"forged"}});
  REQUIRE(lines.size() == 1);
  CHECK(lines[0].ends_with(R"("level":"warn","msg":"refused","name":"x\"}\\n{\"msg\":\"forged"})"));
}

TEST_CASE("base64 goes there and back") {
  for (const std::string text : {"", "a", "ab", "abc", "abcd"}) CHECK(base64_decode(base64_encode(text)) == text);
  CHECK(base64_encode("ab") == "YWI=");
  CHECK_FALSE(base64_decode("not base64!"));
  CHECK_FALSE(base64_decode("="));
}

}  // namespace gpugate
