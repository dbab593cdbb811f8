"""The ledger as it is stored: what is written, what is read back, and what happens when it cannot be written."""

import json

import pytest
from support import chart
from support.api import becomes, eventually
from support.proxy import INTERNAL_ERROR
from support.raw_http import padded_review

# As format 1 was first released. Later releases must go on reading it, so never regenerate this text.
FORMAT_1 = (
    '[{"uid":"5f0c1c0e-0000-4000-8000-000000000001","name":"web-abcde","owner":"5f0c1c0e-0000-4000-8000-0000000000aa",'
    '"bestEffort":true,"charge":{"hami":[2,600,40,40]}},'
    '{"uid":"5f0c1c0e-0000-4000-8000-000000000002","name":"batch","terminating":true,"crossNamespace":true,'
    '"priorityClass":"high","charge":{"hami":[1,150,0,0],"volcano":[1,9000,0,0]}}]'
)


def store_ledger(tenant, version="1", mark="0", reservations="[]"):
    metadata = {
        "name": f"gpugate-ledger-{tenant.name}",
        "namespace": chart.NAMESPACE,
        "labels": {"gpugate.io/ledger": tenant.name},
    }
    data = {"version": version, "mark": mark, "reservations": reservations}
    return tenant.api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})


def cluster_version(tenant):
    return int(tenant.api.get(tenant.pods_path)["metadata"]["resourceVersion"])


def fail_ledger_writes(request, _):
    return INTERNAL_ERROR if request.writes_ledger else None


@pytest.fixture
def proxy(release, tenant):
    """One replica is running behind this proxy, and the tenant has 1000 MiB."""
    tenant.limit(1000)
    release.install()
    started = release.start_proxy()
    release.start_replica(proxy=started)
    release.await_admission()
    return started


def test_a_reservation_is_stored_before_the_answer_and_then_gives_way_to_the_mark(api, tenant, proxy):
    proxy.delayed_resource, proxy.watch_delay = "pods", 3600

    pod = tenant.create(600)

    assert pod["metadata"]["uid"] in json.dumps(tenant.reservations())
    proxy.watch_delay = 0
    becomes(tenant.reservations, [])
    ledger = api.get(tenant.ledger_path)
    assert ledger["metadata"]["labels"]["gpugate.io/ledger"] == tenant.name
    assert ledger["data"]["version"] == "1"
    assert int(ledger["data"]["mark"]) >= int(pod["metadata"]["resourceVersion"])


def test_refusals_dry_runs_and_unlimited_namespaces_write_nothing(tenant, new_tenant, proxy):
    assert not tenant.try_create(1001).ok
    assert tenant.would_admit(1000)
    assert new_tenant().try_create(5000).ok

    assert [request for request in proxy.requests if request.writes_ledger] == []


def test_an_unwritable_ledger_means_retry_and_loses_nothing(release, tenant, proxy):
    (replica,) = release.replicas
    tenant.create(400)

    with proxy.intercepting(fail_ledger_writes):
        reply = tenant.try_create(600)

    assert reply.status == 503 and "denied the request" in reply.message and "retry" in reply.message, reply
    assert reply.body["details"] == {"retryAfterSeconds": 1}
    assert replica.metric("gpugate_ledger_errors_total") > 0
    assert tenant.charged(replica) == 400
    assert tenant.try_create(600).ok


def test_a_large_review_that_waits_for_the_ledger_holds_none_of_the_byte_budget(release, tenant):
    tenant.limit(1000)
    release.install()
    proxy = release.start_proxy()
    replica = release.start_replica("--max-buffered-mib=4", proxy=proxy)
    large = 3 * 2**20
    meanwhile = []

    def send_another(request, _):
        if request.writes_ledger and not meanwhile:
            meanwhile.append(replica.request("/validate", padded_review(large))[0])

    with proxy.intercepting(send_another):
        response = replica.validate(replica.mutate(tenant.pod(100, "large", annotations={"padding": "x" * large})))

    assert response["allowed"], response
    assert meanwhile == [200]


def test_warn_mode_admits_when_the_ledger_is_unwritable(release, tenant, new_tenant):
    lenient = new_tenant({"gpugate.io/mode": "warn"})
    lenient.limit(1000)
    release.install()
    proxy = release.start_proxy()
    release.start_replica(proxy=proxy)
    release.await_admission()

    with proxy.intercepting(fail_ledger_writes):
        reply = lenient.try_create(600)

    assert reply.ok and reply.warnings, reply
    becomes(lenient.shown, 600)


def test_a_mark_ahead_of_the_cluster_is_replaced(api, release, tenant):
    """As after etcd is restored from a backup."""
    tenant.limit(1000)
    release.up()
    tenant.create(400)
    release.stop_replicas()
    api.delete(tenant.ledger_path)
    store_ledger(tenant, mark=str(cluster_version(tenant) + 10**9))
    (replica,) = release.up()

    assert "used 400 MiB" in tenant.try_create(601).message
    assert tenant.try_create(100).ok

    eventually(lambda: int(api.get(tenant.ledger_path)["data"]["mark"]) <= cluster_version(tenant), "a sound mark")
    tenant.await_convergence([replica])
    lists = replica.metric("gpugate_ledger_lists_total")
    assert tenant.try_create(500).ok
    assert replica.metric("gpugate_ledger_lists_total") == lists


def test_a_ledger_of_a_newer_version_is_never_overwritten(api, release, tenant):
    tenant.limit(1000)
    stored = store_ledger(tenant, version="3")
    release.up()

    reply = tenant.try_create()

    assert reply.status == 503 and "later release" in reply.message, reply
    assert api.get(tenant.ledger_path) == stored


def test_a_stored_ledger_of_format_1_is_honoured(release, tenant):
    tenant.limit(1000)
    tenant.limit(200, "batch", scopes=["Terminating"])
    store_ledger(tenant, mark="1", reservations=FORMAT_1)
    release.up()

    assert "used 750 MiB" in tenant.try_create(251).message
    assert "used 150 MiB" in tenant.try_create(51, activeDeadlineSeconds=60).message
    assert tenant.try_create(250).ok
    assert tenant.reservations()[:2] == json.loads(FORMAT_1)


def test_a_damaged_ledger_starts_afresh_from_the_pods(api, release, tenant, proxy):
    tenant.create(400)

    api.patch(tenant.ledger_path, {"data": {"reservations": "[{"}})

    assert "used 400 MiB" in tenant.try_create(601).message
    assert tenant.try_create(600).ok
    tenant.await_convergence(release.replicas)
