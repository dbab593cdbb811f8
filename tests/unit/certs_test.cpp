#include "certs/renewal.hpp"
#include "certs/serving_context.hpp"
#include "support.hpp"

namespace gpugate::certs {
namespace {

using std::chrono::days;

constexpr Time start(days(20000));

RenewalPolicy policy() { return {{"gpugate.ns.svc"}, days(300), days(90)}; }

}  // namespace

TEST_CASE("a serving certificate is renewed with a third of its life left, under the same authority") {
  const auto first = renewed({}, policy(), false, start);
  CHECK(is_trusted(first.serving.certificate, first.authority.certificate));
  CHECK(renewed(first, policy(), true, start + days(59)) == first);
  const auto second = renewed(first, policy(), true, start + days(60));
  CHECK(second.serving != first.serving);
  CHECK(second.authority == first.authority);
}

TEST_CASE("through years of renewals, a client with yesterday's bundle always accepts today's certificate") {
  auto keyring = renewed({}, policy(), false, start);
  int authorities_made = 0;
  for (auto now = start; now < start + days(700); now += days(5)) {
    const auto next = renewed(keyring, policy(), true, now);
    REQUIRE(is_trusted(next.serving.certificate, keyring.authority.certificate));
    REQUIRE(is_trusted(keyring.serving.certificate, next.authority.certificate));
    REQUIRE(Certificate::read_all(next.serving.certificate).front().not_after() > now + days(20));
    REQUIRE(Certificate::read_all(next.authority.certificate).size() <= 2);
    authorities_made += next.authority.key != keyring.authority.key ? 1 : 0;
    keyring = next;
  }
  CHECK(authorities_made == 3);
}

TEST_CASE("a new authority signs nothing until it has settled") {
  const auto old = renewed(renewed({}, policy(), false, start), policy(), true, start + days(190));
  const auto both = renewed(old, policy(), true, start + days(200));
  CHECK(both.authority.key != old.authority.key);
  CHECK(renewed(both, policy(), false, start + days(201)).serving == old.serving);
  CHECK(renewed(both, policy(), true, start + days(201)).serving != old.serving);
}

TEST_CASE("a certificate that cannot work is replaced at once") {
  const auto first = renewed({}, policy(), false, start);
  const auto renamed = renewed(first, {{"other.ns.svc"}}, false, start);
  CHECK(Certificate::read_all(renamed.serving.certificate).front().names("other.ns.svc"));
  const auto revived = renewed(first, policy(), false, start + days(1000));
  CHECK(Certificate::read_all(revived.serving.certificate).front().not_after() == start + days(1090));
}

TEST_CASE("a mismatched pair leaves the last good one serving") {
  const auto good = renewed({}, policy(), false, start).serving;
  const auto later = renewed({}, policy(), false, start + days(1)).serving;
  ServingContext context;
  context.serve(good);
  CHECK(test::error_of([&] { context.serve({later.certificate, good.key}); }) ==
        "the key does not match the certificate");
  CHECK(context.expiry() == start + days(90));
}

}  // namespace gpugate::certs
