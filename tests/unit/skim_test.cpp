#include "base/skim.hpp"

#include <boost/json/serialize.hpp>

#include "property.hpp"

namespace gpugate {
namespace {

constexpr SieveLimits skim_limits{.depth = 4, .kept_values = 12};

Sieve a_and_b() { return {"", {{"a"}, {"b", {{"a"}}}}}; }

std::string skimmed(std::string_view text) {
  const auto kept = skim(text, a_and_b(), skim_limits);
  return kept ? json::serialize(*kept) : "gives up";
}

std::string any_json(int depth) {
  const int shape = test::any_int(0, depth > 0 ? 2 : 0);
  if (shape == 0) {
    return test::any_of({"null", "true", "false", "0", "17", "-0", "-3", "1.5", "2e3", "9223372036854775808", R"("")",
                         R"("sixteen letters!")", R"("longer than one block, \"quoted\"")", R"("\\")",
                         R"("\ud83d\ude00\n")", "\"caf\xc3\xa9\""});
  }
  std::string text = shape == 1 ? "{" : "[";
  for (int left = test::any_int(0, 3); left > 0; --left) {
    if (shape == 1) text += test::any_of({R"("a")", R"("b")", R"("z")", R"("")", R"("\u0061")"}) + ":";
    text += any_json(depth - 1) + (left > 1 ? "," : "");
  }
  return text + (shape == 1 ? "}" : "]");
}

}  // namespace

TEST_CASE("skimming reads well-formed JSON, and gives up on the rest") {
  struct Row {
    std::string name, text, kept;
  };
  const std::vector<Row> rows{
      {"plain", R"({"a":[1,true,null,"x"],"z":{"a":{}},"b":[{"a":2,"z":3}]})",
       R"({"a":[1,true,null,"x"],"b":[{"a":2}]})"},
      {"spaces", R"({"a": 1})", "gives up"},
      {"the API server's line end", "{}\n", "{}"},
      {"managedFields", R"({"z":{"k:{\"name\":\"x\"}":{".":{}}},"a":1})", R"({"a":1})"},
      {"tokens that Boost reads", R"({"a":[-7,18446744073709551615,"\u0041\\"]})",
       R"({"a":[-7,18446744073709551615,"A\\"]})"},
      {"a key that is given twice", R"({"a":1,"a":2})", R"({"a":2})"},
      {"a key that hides behind an escape", R"({"\u0061":1})", "gives up"},
      {"a fraction that is dropped", R"({"z":0.5})", "{}"},
      {"one that is kept", R"({"a":12.3456789012345678})", "gives up"},
      {"nothing", "", "gives up"},
      {"an open string", R"({"z":"\)", "gives up"},
      {"a NUL after the end", std::string("{}\0", 3), "gives up"},
      {"a trailing comma", R"({"z":[1,]})", "gives up"},
      {"the wrong bracket", R"({"z":[1}})", "gives up"},
      {"a leading zero", R"({"z":01})", "gives up"},
      {"a bad escape", R"({"z":"\x"})", "gives up"},
      {"a raw line end", "{\"z\":\"\n\"}", "gives up"},
      {"broken UTF-8", "{\"z\":\"\xc3\"}", "gives up"},
      {"as deep as allowed", R"({"z":[[{}]]})", "{}"},
      {"too deep", R"({"z":[[[{}]]]})", "gives up"},
      {"as many values as allowed", R"({"a":[0,1,2,3,4,5,6,7,8,9]})", R"({"a":[0,1,2,3,4,5,6,7,8,9]})"},
      {"too many", R"({"a":[0,1,2,3,4,5,6,7,8,9,10]})", "gives up"},
      {"64 KiB", R"({"z":")" + std::string(65528, 'x') + "\"}", "{}"},
      {"more", R"({"z":")" + std::string(65529, 'x') + "\"}", "gives up"},
  };
  for (const auto& row : rows) {
    INFO(row.name);
    CHECK(skimmed(row.text) == row.kept);
  }
}

TEST_CASE("skimming passes over a list's item only if it opens with a name that is not wanted") {
  const Sieve list{"", {}, {"A"}};
  const auto kept =
      skim(R"([{"name":"B","v":1},{"name":"A"},{"name":"\u0041"},{"v":2,"name":"B"}])", list, skim_limits);
  CHECK(json::serialize(kept.value_or(nullptr)) == R"([null,{"name":"A"},{"name":"A"},{"v":2,"name":"B"}])");
  for (const auto* text : {R"([{"name":"B","v":}])", R"([{"name":"B",}])", R"([{"name":"B","name":"A"}])",
                           R"([{"name":"B","n\u0061me":"A"}])", R"([[[[{"name":"B"}]]]])"}) {
    INFO(text);
    CHECK_FALSE(skim(text, list, skim_limits));
  }
}

TEST_CASE("whatever skimming reads, the full parser reads the same") {
  int read = 0;
  const auto failure = test::counterexample(5000, 100, [&] {
    auto text = any_json(5);
    for (int damage = test::any_int(0, 2); damage > 0; --damage) {
      const auto at = static_cast<std::size_t>(test::any_int(0, static_cast<int>(text.size())));
      text.replace(at, 1, test::any_of({"", "\"", "\\", ",", ":", "{", "}", "[", "]", "0", "\n", "\xff", {'\0'}}));
    }
    RC_LOG() << text << '\n';
    const auto kept = skimmed(text);
    if (kept == "gives up") return;
    ++read;
    const auto full = sift_in_full(text, a_and_b(), skim_limits);
    RC_ASSERT(full.error == std::string());
    RC_ASSERT(json::serialize(full.value) == kept);
  });
  CHECK(failure.empty());
  CHECK(read > 1000);
}

}  // namespace gpugate
