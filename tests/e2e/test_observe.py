"""`mode: observe` changes nothing, and a node's labels set prices only when they should."""

from random import Random

from support import chart, objects
from support.api import becomes, eventually, path_of
from support.fleets import random_fleet, random_pod


def as_stored(pod):
    """Without what the API server makes up anew for each pod."""
    for key in ("uid", "resourceVersion", "creationTimestamp", "managedFields"):
        del pod["metadata"][key]
    return pod


def test_observe_leaves_every_pod_as_it_is_without_gpugate(api, scratch_release, tenant):
    random = Random(1)
    for machine in random_fleet(random):
        api.create(machine.node)
    pods = [random_pod(f"pod-{index}", random) for index in range(100)]
    pods += [objects.pod("bytes", {"gpumem": "1Gi"}), objects.pod("invalid", {"gpucores": 101}), objects.pod("plain")]
    for pod in pods:
        pod["metadata"]["namespace"] = tenant.name
        # The token's volume gets a random name.
        pod["spec"]["automountServiceAccountToken"] = False
    without = [as_stored(api.create(pod)) for pod in pods]
    api.delete(f"/api/v1/namespaces/{tenant.name}/pods")

    tenant.limit({"gpugate.io/devices": 20})
    (replica,) = scratch_release.up({"config": {"mode": "observe", "hami": {"overwriteEnv": True}}})
    replies = [api.try_create(pod) for pod in pods]

    assert [as_stored(reply.checked()) for reply in replies] == without
    assert any("would be refused: exceeded quota" in warning for reply in replies for warning in reply.warnings)
    assert replica.metric("gpugate_reviews_total", result="warned", reason="QuotaExceeded") > 0
    assert replica.metric("gpugate_quota_used", namespace=tenant.name) > 20
    assert replica.metric("gpugate_ledger_writes_total") == 0
    assert api.items(f"{chart.CONFIG_MAPS}?labelSelector=gpugate.io/ledger%3D{tenant.name}") == []


def test_a_new_node_is_passed_over_until_its_labels_are_overdue(api, release, tenant):
    tenant.limit(100_000)
    release.up({"config": {"newNodeSeconds": 5}})
    (replica,) = release.replicas
    changes = replica.metric("gpugate_inventory_changes_total")
    api.create(objects.node("new", {"gpu": 8}))
    eventually(lambda: replica.metric("gpugate_inventory_changes_total") > changes, "the node")
    pod = tenant.pod_with({"gpu": 1}, schedulerName="mine")

    assert "15360 MiB" in api.try_create(pod, dry_run=True).checked()["metadata"]["annotations"]["gpugate.io/charge"]
    eventually(lambda: "node new does not say" in api.try_create(pod, dry_run=True).message, "its minutes to pass")
    api.patch("/api/v1/nodes/new", {"metadata": {"labels": {"cloud.google.com/gke-accelerator": "nvidia-l4"}}})
    eventually(lambda: "23034 MiB" in api.try_create(pod, dry_run=True).text, "its label")


def test_a_bound_pod_keeps_its_price_when_its_node_is_relabelled(api, release, tenant):
    node = api.create(objects.labelled_node("big", memory=81920, labels={"pool": "big"}))
    tenant.limit(100_000)
    (replica,) = release.up()
    pod = api.create(tenant.pod_with({"gpu": 1}, nodeName="big", nodeSelector={"pool": "big"}))
    becomes(lambda: replica.metric("gpugate_quota_used", namespace=tenant.name), 81920)

    changes = replica.metric("gpugate_inventory_changes_total")
    api.patch(path_of(node), {"metadata": {"labels": {"nvidia.com/gpu.memory": "10240", "pool": None}}})
    eventually(lambda: replica.metric("gpugate_inventory_changes_total") > changes, "the labels")
    api.patch(path_of(pod), {"metadata": {"labels": {"touched": "yes"}}})
    api.create(tenant.pod_with({"gpu": 1}, nodeName="big"))
    becomes(lambda: replica.metric("gpugate_quota_used", namespace=tenant.name), 81920 + 10240)
