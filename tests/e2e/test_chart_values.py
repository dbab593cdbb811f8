"""Behaviour that a chart value switches on: the webhook entries and the configuration must agree."""

import json

from support.api import becomes, eventually
from support.objects import node
from support.tenant import limits_of

WARN = {"config": {"mode": "warn"}}
NPU, NPU_MEMORY, NPU_CORES = (f"acme.example/{name}" for name in ("npu", "npu-memory", "npu-cores"))
ACME = {
    "resources": {"count": NPU, "memory": NPU_MEMORY, "cores": NPU_CORES},
    "memoryUnitMiB": 256,
    "inventory": {"format": "json", "annotation": "acme.example/register"},
    "selectors": {"useUuid": ["acme.example/use-uuid"]},
}


def test_a_quota_holds_on_an_accelerator_defined_only_in_values(api, release, tenant):
    register = [
        {"id": f"npu-{i}", "index": i, "count": 4, "devmem": 16384, "devcore": 100, "type": "Acme", "health": True}
        for i in range(2)
    ]
    api.create(node("npu-1", {NPU: 8}, annotations={"acme.example/register": json.dumps(register)}))
    tenant.limit({f"limits.{NPU_MEMORY}": 40, "gpugate.io/memory": "100Gi"})
    release.up({"config": {"profiles": {"acme": ACME}}})

    stored = api.create(tenant.pod_with({NPU: 2, NPU_MEMORY: 16}, "first"))

    assert stored["spec"]["schedulerName"] == "hami-scheduler"
    assert f"exceeded quota: budget, limits.{NPU_MEMORY}" in api.try_create(tenant.pod_with({NPU_MEMORY: 9})).message
    assert limits_of(api.create(tenant.pod_with({NPU_MEMORY: 8})))[NPU] == 1
    becomes(lambda: tenant.shown(f"limits.{NPU_MEMORY}"), 40)
    becomes(lambda: tenant.shown("gpugate.io/memory"), 40 * 256 * 2**20)
    pick_cards = {"metadata": {"annotations": {"acme.example/use-uuid": "npu-0"}}}
    assert "acme.example/use-uuid" in api.try_patch(f"{tenant.pods_path}/first", pick_cards).message


def test_overwrite_env_hides_the_cards_from_cpu_pods_and_never_blocks_them(api, release, tenant):
    release.up({"config": {"hami": {"overwriteEnv": True}}})

    def environment(pod):
        return api.create(pod)["spec"]["containers"][0].get("env", [])

    assert environment(tenant.pod_with({"cpu": 1})) == [{"name": "NVIDIA_VISIBLE_DEVICES", "value": "none"}]
    assert environment(tenant.pod()) == []
    release.stop_replicas()
    assert environment(tenant.pod_with({"cpu": 1})) == []
    assert "failed calling webhook" in tenant.try_create().message


def test_a_hami_device_config_renames_the_resources(api, release, tenant):
    renamed = "example.com/vram"
    tenant.limit({f"limits.{renamed}": 1000})
    release.up({"hamiDeviceConfig": f"nvidia:\n  resourceMemoryName: {renamed}\n"})

    assert limits_of(api.create(tenant.pod_with({renamed: 1000}))) == {renamed: 1000, "nvidia.com/gpu": 1}
    assert "exceeded quota" in api.try_create(tenant.pod_with({renamed: 1})).message


def test_warn_mode_admits_charges_and_warns(release, tenant):
    tenant.limit(1000)
    release.up(WARN)

    reply = tenant.try_create(1500)

    assert reply.ok and any("exceeded quota: budget" in warning for warning in reply.warnings), reply
    becomes(tenant.shown, 1500)


def test_warn_mode_blocks_nothing_in_an_outage(release, tenant):
    release.up(WARN)

    release.stop_replicas()

    assert tenant.try_create().ok


def test_a_namespace_label_overrides_the_mode(api, release, tenant):
    tenant.limit(1000)
    release.up(WARN)
    assert tenant.would_admit(1500)

    api.patch(f"/api/v1/namespaces/{tenant.name}", {"metadata": {"labels": {"gpugate.io/mode": "enforce"}}})

    eventually(lambda: not tenant.would_admit(1500), "the label to take effect")
