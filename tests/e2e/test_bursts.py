"""Three replicas and 100 creates at once, against room for 40."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.api import becomes, eventually

pytestmark = pytest.mark.threads

ROOM = 40


def start_three(release, tenant, values=None):
    """Returns the replicas, and the proxy through which the last one reaches the API server."""
    tenant.limit(ROOM * 100)
    release.install(values)
    proxy = release.start_proxy()
    replicas = [release.start_replica(), release.start_replica(), release.start_replica(proxy=proxy)]
    release.await_admission()
    return replicas, proxy


def assert_refusals_are_for_quota(replies):
    assert [reply for reply in replies if not reply.ok and "exceeded quota" not in reply.message] == []


@pytest.fixture
def few_shared_seats(api):
    """Service accounts share one priority level. It lends most seats away while it is idle, but only after a time."""
    path = "/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations/workload-low"
    shares = api.get(path)["spec"]["limited"]["nominalConcurrencyShares"]

    def resize(is_default, **limited):
        annotations = {"apf.kubernetes.io/autoupdate-spec": is_default}
        api.patch(path, {"metadata": {"annotations": annotations}, "spec": {"limited": limited}})

    resize("false", nominalConcurrencyShares=3, borrowingLimitPercent=0)
    yield
    resize("true", nominalConcurrencyShares=shares, borrowingLimitPercent=None)


def test_a_burst_from_a_service_account_does_not_wait_for_its_own_seats(few_shared_seats, release, tenant):
    tenant.limit(1_000_000)
    release.up(replicas=3)

    assert [reply for reply in tenant.burst(250) if not reply.ok] == []


def test_exactly_the_room_is_taken_when_one_watch_is_late(release, tenant):
    replicas, proxy = start_three(release, tenant)
    proxy.watch_delay = 0.5

    replies = tenant.burst(100)

    assert len(tenant.pods()) == ROOM
    assert_refusals_are_for_quota(replies)
    assert all(replica.metric("gpugate_reviews_total", endpoint="validate") > 1 for replica in replicas)
    tenant.await_convergence(replicas)


def test_exactly_the_room_is_taken_when_a_watch_is_later_than_reservations_are_kept(release, tenant):
    replicas, proxy = start_three(release, tenant)
    late = replicas[-1]
    proxy.delayed_resource, proxy.watch_delay = "pods", 3600
    assert all(reply.ok for reply in tenant.burst(25))
    # Now these pods are neither in the ledger nor in the late replica's watch. Only the mark tells it so.
    becomes(tenant.reservations, [])
    lists, reviews = late.metric("gpugate_ledger_lists_total"), late.metric("gpugate_reviews_total")
    release.balancer.drop_connections()

    replies = tenant.burst(100)

    assert len(tenant.pods()) == ROOM
    assert_refusals_are_for_quota(replies)
    assert late.metric("gpugate_reviews_total") > reviews
    assert late.metric("gpugate_ledger_lists_total") > lists
    becomes(tenant.reservations, [])
    assert not late.validate(tenant.pod())["allowed"]
    proxy.watch_delay = 0
    tenant.await_convergence(replicas)


def test_a_replica_killed_in_mid_burst_overshoots_nothing_and_loses_no_room(api, release, tenant):
    replicas, proxy = start_three(release, tenant, {"config": {"ledger": {"expirySeconds": 10}}})
    victim = replicas[-1]
    proxy.watch_delay = 0.5

    with ThreadPoolExecutor(1) as background:
        burst = background.submit(tenant.burst, 100)
        eventually(lambda: any(request.writes_ledger for request in proxy.requests), "a write", interval=0.002)
        victim.kill()
        release.start_replica()
        replies = burst.result()

    assert any("failed calling webhook" in reply.message for reply in replies)
    assert len(tenant.pods()) <= ROOM
    release.await_admission()
    assert len(release.running()) == 3
    tenant.await_convergence(release.running())
    tenant.fill()
    assert len(tenant.pods()) == ROOM
    api.delete(tenant.pods_path)
    eventually(lambda: all(tenant.charged(replica) == 0 for replica in release.running()), "all the room")
