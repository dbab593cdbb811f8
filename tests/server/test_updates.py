"""What may change on a pod or a workload that already exists."""

import pytest
from support.objects import pod, quota, review, stored, workload

SMALL = {"gpu": 1, "gpumem": 100}
KAI = {"schedulerName": "kai-scheduler"}


@pytest.mark.parametrize(
    ("limits", "spec", "before", "after"),
    [
        ({}, KAI, {"gpu-fraction": "0.5"}, {"gpu-fraction": "0.1"}),
        ({}, KAI, {"gpu-fraction": "0.5"}, {}),
        ({}, KAI, {}, {"gpu-memory": "40000"}),
        ({}, KAI, {"gpu-memory": "100"}, {"gpu-memory": "100", "gpu-fraction-num-devices": "4"}),
        (SMALL, {}, {"nvidia.com/use-gputype": "T4"}, {"nvidia.com/use-gputype": "A100"}),
        (SMALL, {}, {"nvidia.com/nouse-gpuuuid": "t4-0"}, {}),
        (SMALL, {}, {}, {"nvidia.com/numa-bind": "true"}),
        (SMALL, {}, {}, {"nvidia.com/gpumem-percentage": "1"}),
        ({"vgpu-number": 1}, {}, {}, {"volcano.sh/vgpu-mode": "mig"}),
        ({"hygon.com/dcunum": 1}, {}, {}, {"hygon.com/use-dcutype": "Z100"}),
        (
            {"metax-tech.com/sgpu": 1, "metax-tech.com/vmemory": 1},
            {},
            {"metax-tech.com/sgpu-app-class": "offline"},
            {"metax-tech.com/sgpu-app-class": "online"},
        ),
    ],
)
def test_an_annotation_that_sizes_or_places_a_pod_is_frozen(shared, limits, spec, before, after):
    old, new = (pod("live", limits, annotations=annotations, **spec) for annotations in (before, after))
    response = shared.validate(new, old)
    assert (response["allowed"], response["status"]["code"]) == (False, 403)
    changed = {key for key, _ in before.items() ^ after.items()}.pop()
    assert changed in response["status"]["message"]


def test_other_changes_pass_even_on_a_pod_that_would_be_refused_today(shared):
    limits = {"gpu": 9, "gpucores": 500}
    kept = {"nvidia.com/use-gputype": "T4"}
    old = pod("live", limits, namespace="closed", annotations=kept, nodeName="t4")
    written = kept | {"hami.io/vgpu-devices-allocated": "t4-0,NVIDIA,100,0:;", "note": "draining"}
    new = pod("live", limits, namespace="closed", annotations=written, labels={"tier": "old"}, nodeName="t4")
    assert shared.validate(new, old)["allowed"]
    assert "patch" not in shared.post("/mutate", review(new, old))


@pytest.mark.parametrize(("memory", "allowed"), [(1000, True), (1001, False)])
def test_a_deadline_moves_the_pod_into_another_quota(server, memory, allowed):
    limits = {"gpu": 1, "gpumem": memory}
    old = pod("live", limits, namespace="scoped")
    response = server.validate(pod("live", limits, namespace="scoped", activeDeadlineSeconds=60), old)
    assert response["allowed"] == allowed
    assert allowed or "exceeded quota: batch" in response["status"]["message"]


def test_a_deadline_does_not_charge_an_unscoped_quota_twice(server):
    old = stored(pod("live", {"gpu": 1, "gpumem": 4000}))
    assert server.validate(old)["allowed"]
    assert server.validate(old | {"spec": old["spec"] | {"activeDeadlineSeconds": 60}}, old)["allowed"]


def test_a_shorter_deadline_is_no_move(shared):
    old, new = (pod("live", {"gpu": 2}, namespace="scoped", activeDeadlineSeconds=seconds) for seconds in (60, 30))
    assert shared.validate(new, old)["allowed"]


def deployment(memory, replicas, **options):
    return workload("Deployment", pod("web", {"gpu": 1, "gpumem": memory}, **options), replicas)


@pytest.mark.parametrize(
    "new",
    [
        deployment(8000, 1),
        deployment(8000, 0),
        deployment(8000, 9),
        deployment(8000, 3, annotations={"restartedAt": "now"}),
    ],
    ids=["scaled down", "scaled to zero", "scaled up", "restarted"],
)
def test_a_workload_update_with_the_same_demand_is_never_refused(shared, new):
    assert shared.validate(new, deployment(8000, 3))["allowed"]


def test_an_invalid_workload_can_still_be_scaled_down(shared):
    assert shared.validate(deployment("10G", 1), deployment("10G", 3))["allowed"]


def test_a_workload_update_that_grows_past_the_limit_is_refused(shared):
    assert "8000 MiB" in shared.validate(deployment(8000, 1), deployment(2000, 1))["status"]["message"]


def test_scaling_up_past_the_quota_is_warned(shared):
    assert "2 of 5" in " ".join(shared.validate(deployment(2000, 5), deployment(2000, 1))["warnings"])


def test_a_quota_is_checked_when_it_is_edited(shared):
    old = quota("budget", {"gpugate.io/memory": "8Gi"})
    assert not shared.validate(quota("budget", {"gpugate.io/memory": 8}), old)["allowed"]
