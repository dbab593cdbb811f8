"""After each fault, usage converges to the live pods and no quota has been overshot."""

import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from support.api import becomes, eventually, path_of
from support.proxy import INTERNAL_ERROR, TOO_MANY_REQUESTS

SHORT_EXPIRY = {"config": {"ledger": {"keepSeconds": 0.5, "expirySeconds": 4}}}
LIMIT = 1000


@pytest.fixture
def proxy(release, tenant):
    """Two replicas are running. The first reaches the API server through this proxy."""
    tenant.limit(LIMIT)
    release.install(SHORT_EXPIRY)
    started = release.start_proxy()
    release.start_replica(proxy=started)
    release.start_replica()
    release.await_admission()
    return started


def assert_recovers(release, tenant):
    assert tenant.live_mib() <= LIMIT
    tenant.await_convergence(release.running())
    release.await_admission()
    tenant.fill()
    assert tenant.live_mib() == LIMIT


def change_pods_behind_a_stalled_watch(api, tenant, release, proxy):
    """Leaves the first replica knowing of a pod that is gone, and not of one that came."""
    gone = tenant.create(500)
    tenant.await_convergence(release.running())
    proxy.watch_delay = 3600
    api.delete(path_of(gone))
    tenant.create(200)


def pod_lists(replica):
    return replica.metric("gpugate_watch_lists_total", resource="pods")


def test_a_cut_watch_resumes_without_a_list(api, release, tenant, proxy):
    change_pods_behind_a_stalled_watch(api, tenant, release, proxy)
    lists = pod_lists(release.replicas[0])

    proxy.cut_watches()
    proxy.watch_delay = 0

    assert_recovers(release, tenant)
    assert pod_lists(release.replicas[0]) == lists


def test_an_expired_watch_lists_again(api, release, tenant, proxy):
    change_pods_behind_a_stalled_watch(api, tenant, release, proxy)
    lists = pod_lists(release.replicas[0])

    proxy.expire_watches()
    proxy.watch_delay = 0

    becomes(lambda: pod_lists(release.replicas[0]), lists + 1)
    assert_recovers(release, tenant)


def test_a_quiet_watch_ends_before_it_is_taken_for_dead_and_counts_as_heard(release, proxy):
    def age():
        return release.replicas[0].metric("gpugate_watch_age_seconds", resource="limitranges")

    lives = [
        int(parse_qs(urlsplit(each.target).query)["timeoutSeconds"][0]) for each in proxy.requests if each.is_watch
    ]
    assert lives and max(lives) < 90
    proxy.watch_delay = 3600
    eventually(lambda: age() > 2, "a silence")

    proxy.end_watches()

    eventually(lambda: age() < 2, "the end to be heard")


def test_a_watchs_error_event_is_logged(release, proxy):
    proxy.expire_watches()

    eventually(lambda: [line for line in release.replicas[0].logs() if line.get("error") == "too old"], "the log line")


def test_a_throttled_replica_backs_off_and_catches_up(api, release, tenant, proxy):
    change_pods_behind_a_stalled_watch(api, tenant, release, proxy)
    tries = []

    def throttle(request, _):
        if request.path == "/api/v1/pods":
            tries.append(time.monotonic())
        return TOO_MANY_REQUESTS

    with proxy.intercepting(throttle):
        proxy.cut_watches()
        proxy.watch_delay = 0
        tenant.burst(20)
        eventually(lambda: len(tries) >= 2, "a second try")

    assert tries[1] - tries[0] >= 0.9, "Retry-After asked for one second"
    assert_recovers(release, tenant)


def test_a_replica_is_unready_until_its_first_lists_are_complete(release, tenant):
    tenant.limit(LIMIT)
    release.up(SHORT_EXPIRY)
    tenant.create(900)
    proxy = release.start_proxy()

    with proxy.intercepting(lambda request, _: TOO_MANY_REQUESTS if request.path == "/api/v1/pods" else None):
        replica = release.start_replica(proxy=proxy, wait_ready=False)
        eventually(lambda: sum(request.path == "/api/v1/pods" for request in proxy.requests) >= 2, "a second try")
        assert not replica.ready()
        assert replica.get("/healthz")[0] == 200

    replica.wait_ready()
    assert tenant.charged(replica) == 900


def test_a_deleted_ledger_is_rebuilt_from_the_pods(api, release, tenant, proxy):
    proxy.delayed_resource, proxy.watch_delay = "pods", 3600
    for _ in range(3):
        tenant.create(200)

    api.delete(tenant.ledger_path)
    release.balancer.drop_connections()
    tenant.burst(20)

    assert tenant.live_mib() == LIMIT
    proxy.watch_delay = 0
    assert_recovers(release, tenant)


def test_a_kill_between_the_write_and_the_answer_holds_room_only_until_the_expiry(release, tenant, proxy):
    victim, survivor = release.replicas
    release.balancer.endpoints = release.balancer.endpoints[:1]
    becomes(lambda: len(release.balancer.ready), 1)

    def kill_once_reserved(request, pass_on):
        if not (request.writes_ledger and b"orphan" in request.body):
            return None
        answer = pass_on()
        if answer.status < 300:
            victim.kill()
        return answer

    with proxy.intercepting(kill_once_reserved):
        reply = tenant.try_create(600, "orphan")

    assert "failed calling webhook" in reply.message
    assert "orphan" in json.dumps(tenant.reservations())
    becomes(lambda: tenant.charged(survivor), 600)
    assert tenant.pods() == []
    assert_recovers(release, tenant)


def test_a_write_whose_answer_is_lost_reserves_once(release, tenant, proxy):
    lost = []

    def lose_the_first_answer(request, pass_on):
        if lost or not (request.writes_ledger and b"unsure" in request.body):
            return None
        lost.append(pass_on())
        return INTERNAL_ERROR

    with proxy.intercepting(lose_the_first_answer):
        response = release.replicas[0].validate(tenant.pod(600, "unsure"))

    assert lost[0].status < 300
    assert response["allowed"], response
    assert len(tenant.reservations()) == 1
    assert_recovers(release, tenant)


def test_a_deleted_namespace_leaves_no_ledger(api, release, tenant, proxy):
    tenant.create(500)
    assert release.replicas[0].validate(tenant.pod(100, "never-stored"))["allowed"]

    api.delete(f"/api/v1/namespaces/{tenant.name}")

    becomes(lambda: api.find(tenant.ledger_path), None, timeout=40)
    for replica in release.replicas:
        becomes(lambda each=replica: each.metric("gpugate_quota_limit", namespace=tenant.name), 0)


def test_a_ledger_goes_with_the_last_limit_even_if_no_replica_saw_that(api, release, tenant):
    quota = tenant.limit(LIMIT)
    release.up(SHORT_EXPIRY)
    tenant.create(500)
    release.stop_replicas()
    api.delete(path_of(quota))
    assert api.find(tenant.ledger_path)

    release.up(SHORT_EXPIRY)

    becomes(lambda: api.find(tenant.ledger_path), None)


def test_the_api_server_restarts(control_plane, api, release, tenant, proxy):
    gone = tenant.create(300)
    tenant.create(200)

    control_plane.restart_apiserver()
    api.delete(path_of(gone))
    tenant.burst(20)

    assert_recovers(release, tenant)


def test_etcd_is_paused_for_ten_seconds(control_plane, release, tenant):
    tenant.limit(LIMIT)
    # The guarantee holds while storage stalls for less than the expiry.
    release.up({"config": {"ledger": {"expirySeconds": 14}}}, replicas=2)
    tenant.create(200)

    with tenant.steady_creates(100, clients=12, pause=0.3) as replies, control_plane.etcd_paused():
        time.sleep(10)

    assert replies
    assert_recovers(release, tenant)
