"""A create can fail after gpugate's answer. That must cost its neighbours little, and a sound pod nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import objects
from support.api import becomes, eventually, path_of
from support.other_webhook import REFUSAL, other_webhook


def refusals(replicas, reason=None):
    return [line for replica in replicas for line in replica.logs("refused") if reason in (None, line["reason"])]


def owned(pod, uid="5f0c1c0e-0000-4000-8000-0000000000aa"):
    """The owner's kind is unknown, so the garbage collector leaves the pod alone."""
    pod["metadata"]["ownerReferences"] = [
        {"apiVersion": "example.com/v1", "kind": "Run", "name": "run", "uid": uid, "controller": True}
    ]
    return pod


def test_a_replica_set_that_is_refused_elsewhere_leaves_room_for_seven_of_ten(control_plane, api, release, tenant):
    tenant.limit(1000)
    replicas = release.up(replicas=2)

    with other_webhook(control_plane, "doomed", allows=False):
        api.create(objects.workload("ReplicaSet", tenant.pod(100, "doomed"), replicas=10))
        held_back = eventually(lambda: refusals(replicas, "OwnerHeldBack"), "the owner to be held back", timeout=40)

        assert "another admission check" in held_back[0]["message"]
        assert [reply for reply in (tenant.try_create() for _ in range(7)) if not reply.ok] == []
        assert len(tenant.pods()) == 7


def test_an_owner_that_keeps_failing_gives_scarce_room_up_and_is_told_to_retry(control_plane, api, release, tenant):
    tenant.limit(100)
    release.up({"config": {"ledger": {"keepSeconds": 0.5, "expirySeconds": 4}}}, replicas=2)

    with other_webhook(control_plane, "doomed", allows=False):
        assert REFUSAL in api.try_create(owned(tenant.pod(labels={"app": "doomed"}))).message
        becomes(tenant.reservations, [])
        again = api.try_create(owned(tenant.pod()))

    assert (again.status, again.body["details"]) == (429, {"retryAfterSeconds": 1}), again
    assert tenant.try_create().ok


@pytest.mark.parametrize(("key", "resources"), [("requests.cpu", {}), ("memory", {}), ("limits.cpu", {"cpu": 1})])
def test_a_pod_that_omits_what_native_quota_needs_reserves_nothing(api, release, tenant, key, resources):
    tenant.limit({"gpumem": 100, key: 10})
    release.up()
    limits = {"gpu": 1, "gpumem": 100, "cpu": 1, "memory": 1}

    refused = api.try_create(tenant.pod_with(limits, initContainers=[objects.container("setup", requests=resources)]))

    assert f"must specify {key} for: setup" in refused.message
    assert tenant.reservations() == []
    assert api.try_create(tenant.pod_with(limits)).ok


@pytest.mark.parametrize("limits", [{"cpu": 2}, {}])
def test_resources_of_the_whole_pod_stand_in_for_its_containers(api, release, tenant, limits):
    tenant.limit({"gpumem": 1000, "limits.cpu": 3})
    release.up()
    small = {"cpu": "100m"} if limits else {}
    containers = [objects.container(name, {"gpu": 1, "gpumem": 100, **limits}, small) for name in "ab"]

    assert tenant.try_create(containers=containers, resources={"limits": {"cpu": "2"}}).ok
    assert (
        "limits.cpu: requested 2, used 2"
        in tenant.try_create(containers=containers, resources={"limits": {"cpu": "2"}}).message
    )


def test_a_late_watch_of_quotas_refuses_nothing_on_a_native_key(api, release, tenant):
    quota = tenant.limit({"gpumem": 1000, "pods": 0})
    release.install()
    proxy = release.start_proxy()
    release.start_replica(proxy=proxy)
    release.await_admission()
    proxy.delayed_resource, proxy.watch_delay = "resourcequotas", 3600

    api.patch(path_of(quota), {"spec": {"hard": {"pods": "1"}}})
    becomes(lambda: api.get(path_of(quota))["status"]["hard"]["pods"], "1")

    assert tenant.try_create().ok


def test_a_healthy_replica_set_is_not_held_back(api, release, tenant):
    tenant.limit(4000)
    replicas = release.up(replicas=2)

    api.create(objects.workload("ReplicaSet", tenant.pod(100, "healthy"), replicas=40))

    eventually(lambda: len(tenant.pods()) == 40, "all the pods", timeout=60)
    assert refusals(replicas) == []


def test_a_deployment_that_met_a_native_limit_goes_on_when_it_is_raised(api, release, tenant):
    quota = tenant.limit({"gpumem": 20_000, "pods": 40})
    replicas = release.up(replicas=2)

    api.create(objects.workload("Deployment", tenant.pod(100, "web"), replicas=100))
    eventually(lambda: len(tenant.pods()) == 40 and refusals(replicas), "the native limit")
    api.patch(path_of(quota), {"spec": {"hard": {"pods": "100"}}})

    eventually(lambda: len(tenant.pods()) == 100, "all the pods", timeout=40)
    assert refusals(replicas, "OwnerHeldBack") == []


def test_an_owner_beside_a_slow_webhook_can_fill_its_quota_at_once(control_plane, release, tenant):
    tenant.limit(6000)
    release.up(replicas=2)
    pods = [owned(tenant.pod(labels={"app": "slow"})) for _ in range(60)]

    with other_webhook(control_plane, "slow", delay=1.5), ThreadPoolExecutor(len(pods)) as pool:
        replies = list(pool.map(tenant.operator.try_create, pods))

    assert [reply for reply in replies if not reply.ok] == []


@pytest.mark.parametrize("dress", [dict, owned])
def test_a_create_that_is_repeated_gets_the_api_servers_answer(api, release, tenant, dress):
    tenant.limit(100)
    release.up(replicas=2)
    pod = dress(tenant.pod(100, "same"))

    statuses = [api.try_create(pod).status for _ in range(40)]

    assert statuses == [201] + [409] * 39
    assert len(tenant.reservations()) <= 17
    api.delete(path_of(pod))
    assert api.try_create(pod).ok
