"""Deployments and ResourceQuotas, judged when they are applied."""

import pytest
from support import objects
from support.api import becomes, eventually, path_of
from support.tenant import MEMORY_KEY


def conditions_of(api, workload):
    return {each["type"]: each for each in api.get(path_of(workload))["status"].get("conditions", [])}


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"])
def test_a_workload_that_can_never_run_is_refused_by_kubectl_apply(api, release, tenant, apply, kind):
    release.up()
    workload = objects.workload(kind, tenant.pod(20000, "huge"))

    done = apply(workload)

    assert done.returncode == 1
    assert "denied the request" in done.stderr and "20000" in done.stderr and "15360" in done.stderr
    assert api.find(path_of(workload)) is None


def test_five_replicas_with_room_for_two_warn_and_make_two_pods(api, release, tenant, apply):
    tenant.limit(2500)
    release.up(replicas=2)
    deployment = objects.workload("Deployment", tenant.pod(1000, "web"), replicas=5)

    done = apply(deployment)

    assert done.returncode == 0, done.stderr
    assert "Warning: " in done.stderr and "2 of 5" in done.stderr
    failure = eventually(lambda: conditions_of(api, deployment).get("ReplicaFailure"), "the controller to be refused")
    assert "exceeded quota: budget" in failure["message"]
    tenant.await_convergence(release.replicas)
    assert len(tenant.pods()) == 2
    assert api.get(path_of(deployment))["spec"]["template"]["spec"]["schedulerName"] == "default-scheduler"


def test_scaling_down_is_never_refused(control_plane, api, release, tenant, apply):
    quota = tenant.limit(3000)
    release.up()
    deployment = objects.workload("Deployment", tenant.pod(1000, "web"), replicas=3)
    assert apply(deployment).returncode == 0
    becomes(lambda: len(tenant.pods()), 3)
    api.patch(path_of(quota), {"spec": {"hard": {MEMORY_KEY: "500"}}})
    eventually(lambda: "limit 500 MiB" in tenant.try_create(1).message, "a limit below even one replica")

    deployment["spec"]["replicas"] = 2
    applied = apply(deployment)
    scaled = control_plane.kubectl("-n", tenant.name, "scale", "deployment/web", "--replicas=1")

    assert (applied.returncode, scaled.returncode) == (0, 0), applied.stderr + scaled.stderr
    becomes(tenant.shown, 1000)
    grown = objects.workload("Deployment", tenant.pod(1100, "web"), replicas=1)
    assert "exceeded quota" in apply(grown).stderr


@pytest.mark.parametrize(
    ("hard", "advice"),
    [({"limits.nvidia.com/gpumemory": 1000}, MEMORY_KEY), ({MEMORY_KEY: "80Gi"}, "81920")],
    ids=["a misspelt key", "bytes on a MiB key"],
)
def test_a_doubtful_quota_is_stored_with_a_warning(release, tenant, apply, hard, advice):
    release.up()

    done = apply(objects.quota("budget", hard, tenant.name))

    assert done.returncode == 0
    assert done.stderr.startswith("Warning: ") and advice in done.stderr


def test_a_bare_number_on_the_byte_key_is_refused(api, release, tenant):
    release.up()
    quota = objects.quota("budget", {"gpugate.io/memory": "8Gi"}, tenant.name)
    created = api.try_create(quota)
    assert created.ok and created.warnings == []

    reply = api.try_patch(path_of(quota), {"spec": {"hard": {"gpugate.io/memory": "8192"}}})

    assert reply.status == 403
    assert "8192Mi" in reply.message or "8Gi" in reply.message
