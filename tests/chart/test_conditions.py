"""Which requests reach which webhook entry, as a real API server evaluates the chart's match conditions.

A stand-in answers every entry with that entry's name as a warning. All entries fail closed here, so an expression that
cannot be evaluated shows as a refusal.
"""

import base64
import itertools
import json

import pytest
from support import crds
from support.api import eventually, path_of
from support.objects import NAMESPACE, container, pod, quota, volcano_job, workload
from support.rendering import Rendered

ACME = {"resources": {"count": "acme.example/npu"}, "selectors": {"useUuid": ["acme.example/use-uuid"]}}
CONFIG = {"hami": {"overwriteEnv": True}, "profiles": {"acme": ACME, "vastai": {"enabled": False}}}
GPU_POD = {"mutate/pods", "validate/pods"}
OTHER_POD = {"mutate/overwrite-env"}
NEAR_MISS = OTHER_POD | {"validate/near-misses"}
KAI = {"schedulerName": "kai-scheduler"}
PER_CONTAINER = "nvidia.com/container.main.gpu-memory.request"
serial = itertools.count()


@pytest.fixture(scope="module")
def api(plane, stand_in):
    api = plane.api
    api.create_namespace(NAMESPACE)
    api.create_namespace("gate", {"pod-security.kubernetes.io/enforce": "restricted"})
    chart = Rendered({"config": CONFIG})
    bundle = base64.b64encode(plane.ca_file.read_bytes()).decode()
    for name, entry in chart.entries.items():
        entry.update(failurePolicy="Fail", clientConfig={"url": f"{stand_in}/{name}", "caBundle": bundle})
    for configuration in chart.configurations.values():
        api.create(configuration)
    eventually(lambda: {*api.try_create(pod("p", {"gpu": 1}), dry_run=True).warnings} == GPU_POD, "the webhooks")
    with crds.installed(api, crds.VOLCANO_JOB):
        yield api


def reached(reply):
    assert reply.ok, reply
    return {warning for warning in reply.warnings if warning.startswith(("mutate/", "validate/"))}


def reached_by_create(api, manifest):
    return reached(api.try_create(manifest, dry_run=True))


def reached_by_patch(api, manifest, patch):
    manifest = {**manifest, "metadata": {**manifest["metadata"], "name": f"patched-{next(serial)}"}}
    api.create(manifest)
    return reached(api.try_patch(path_of(manifest), patch))


def annotate(key, value):
    return {"metadata": {"annotations": {key: value}}}


def sees(source, limits=None):
    return pod("p", containers=[container("main", limits, env=[{"name": "NVIDIA_VISIBLE_DEVICES", **source}])])


def crowd(last):
    """Two thousand containers: an expression over its cost limit would refuse the pod."""
    others = [container(f"c{index}", {"cpu": 1, "memory": "1Gi", "example.io/nic": 1}) for index in range(1999)]
    return pod("p", containers=[*others, container("last", last)])


PODS = {
    "no resources": (pod("p"), OTHER_POD),
    "cpu and another device": (pod("p", {"cpu": 1, "example.io/nic": 1}), OTHER_POD),
    "count": (pod("p", {"gpu": 1}), GPU_POD),
    "count of zero": (pod("p", {"gpu": 0, "mig-1g.5gb": 0}), OTHER_POD),
    "memory alone": (pod("p", {"gpumem": 3000}), GPU_POD),
    "memory of zero, which is a whole card": (pod("p", {"gpumem": 0}), GPU_POD),
    "volcano percentage": (pod("p", {"vgpu-memory-percentage": 50}), GPU_POD),
    "mig slice": (pod("p", {"mig-1g.5gb": 1}), GPU_POD),
    "init container": (pod("p", initContainers=[container("init", {"gpu": 1})]), GPU_POD),
    "another vendor": (pod("p", {"huawei.com/Ascend910B3": 1}), GPU_POD),
    "profile from the values": (pod("p", {"acme.example/npu": 1}), GPU_POD),
    "disabled profile": (pod("p", {"vastaitech.com/va": 1}), OTHER_POD),
    "kai fraction": (pod("p", annotations={"gpu-fraction": "0.5"}, **KAI), GPU_POD),
    "kai's share for a container": (pod("p", annotations={PER_CONTAINER: "4Gi"}, **KAI), GPU_POD),
    "the same under another scheduler": (pod("p", annotations={PER_CONTAINER: "4Gi"}), NEAR_MISS),
    "what kai's binder writes": (
        pod("p", annotations={"nvidia.com/container.main.gpus.devices": "0"}, **KAI),
        OTHER_POD,
    ),
    "a renamed replica": (pod("p", {"gpu.shared": 1}), GPU_POD),
    "every card, with no limit": (sees({"value": "all"}), OTHER_POD | {"validate/visible-devices"}),
    "cards that are named at run time": (
        sees({"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}),
        OTHER_POD | {"validate/visible-devices"},
    ),
    "no card": (sees({"value": "void"}), OTHER_POD),
    "the variable, empty": (sees({}), OTHER_POD),
    "every card, beside a limit": (sees({"value": "all"}, {"gpu": 1}), GPU_POD),
    "kai with no gpu": (pod("p", **KAI), OTHER_POD),
    "kai annotation under another scheduler": (pod("p", annotations={"gpu-memory": 2000}), NEAR_MISS),
    "size as an annotation": (pod("p", annotations={"nvidia.com/gpumem": 2000}), NEAR_MISS),
    "misspelt resource": (pod("p", {"nvidia.com/gpus": 1}), NEAR_MISS),
    "misspelt domain": (pod("p", {"nvida.com/gpu": 1}), NEAR_MISS),
    "kai count with no share": (pod("p", annotations={"gpu-fraction-num-devices": 2}, **KAI), NEAR_MISS),
    "misspelt resource beside a count": (pod("p", {"gpu": 1, "gpumemory": 1}), GPU_POD),
    "hami's opt-out label": (pod("p", {"gpu": 1}, labels={"hami.io/webhook": "ignore"}), GPU_POD),
    "a crowd with no gpu": (crowd({}), OTHER_POD),
    "a crowd whose last container has one": (crowd({"gpu": 1}), GPU_POD),
}


@pytest.mark.parametrize("case", PODS)
def test_pod_create(api, case):
    manifest, entries = PODS[case]
    assert reached_by_create(api, manifest) == entries


def test_a_pod_with_no_containers_gets_the_native_error(api):
    reply = api.try_create(pod("p", containers=None), dry_run=True)
    assert (reply.status, reply.message) == (422, 'Pod "p" is invalid: spec.containers: Required value')


GPU = pod("p", {"gpu": 1}, annotations={"nvidia.com/use-gputype": "T4"}, activeDeadlineSeconds=600)
FRACTION = pod("p", annotations={"gpu-fraction": "0.5"}, **KAI)
UPDATES = {
    "label": (GPU, {"metadata": {"labels": {"a": "b"}}}, False),
    "finalizer": (GPU, {"metadata": {"finalizers": ["example.io/hold"]}}, False),
    "the scheduler's record": (GPU, annotate("hami.io/vgpu-devices-allocated", "GPU-0,NVIDIA,1,1:;"), False),
    "first annotation": (pod("p", {"gpu": 1}), annotate("note", "x"), False),
    "selector changed": (GPU, annotate("nvidia.com/use-gputype", "A10"), True),
    "selector removed": (GPU, annotate("nvidia.com/use-gputype", None), True),
    "selector added, empty": (GPU, annotate("nvidia.com/use-gpuuuid", ""), True),
    "selector from the values": (pod("p", {"acme.example/npu": 1}), annotate("acme.example/use-uuid", "x"), True),
    "selector on a pod with no gpu": (pod("p"), annotate("nvidia.com/use-gputype", "T4"), False),
    "fraction changed": (FRACTION, annotate("gpu-fraction", "0.9"), True),
    "fraction removed": (FRACTION, annotate("gpu-fraction", None), True),
    "fraction added": (pod("p", **KAI), annotate("gpu-fraction", "0.5"), True),
    "a container's share changed": (
        pod("p", annotations={PER_CONTAINER: "1Gi"}, **KAI),
        annotate(PER_CONTAINER, "9Gi"),
        True,
    ),
    "a container's share removed": (
        pod("p", annotations={PER_CONTAINER: "1Gi"}, **KAI),
        annotate(PER_CONTAINER, None),
        True,
    ),
    "a container's share added": (pod("p", **KAI), annotate(PER_CONTAINER, "1Gi"), True),
    "deadline set": (pod("p", {"gpu": 1}), {"spec": {"activeDeadlineSeconds": 60}}, True),
    "deadline shortened": (GPU, {"spec": {"activeDeadlineSeconds": 60}}, False),
    "deadline on a pod with no gpu": (pod("p"), {"spec": {"activeDeadlineSeconds": 60}}, False),
}


@pytest.mark.parametrize("case", UPDATES)
def test_pod_update(api, case):
    manifest, patch, matches = UPDATES[case]
    assert reached_by_patch(api, manifest, patch) == ({"validate/pod-updates"} if matches else set())


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"])
def test_only_gpu_workloads_match(api, kind):
    assert reached_by_create(api, workload(kind, pod("w", {"gpu": 1}))) == {"validate/workloads"}
    assert reached_by_create(api, workload(kind, FRACTION)) == {"validate/workloads"}
    assert reached_by_create(api, workload(kind, sees({"value": "all"}))) == {"validate/workloads"}
    assert reached_by_create(api, workload(kind, pod("w", {"cpu": 1}))) == set()


def test_any_task_of_a_volcano_job_counts(api):
    job = volcano_job("j", [(pod("lead", {"cpu": 1}), 1)])
    job["spec"]["tasks"] += [{"name": "no-template"}, {"name": "no-spec", "template": {}}]
    assert reached_by_create(api, job) == set()
    # Unlike the built-in kinds, a custom resource keeps bare numbers.
    for count, entries in ((0, set()), (1, {"validate/workloads"})):
        worker = {"name": "w", "resources": {"limits": {"volcano.sh/vgpu-number": count}}}
        job["spec"]["tasks"].append({"name": f"worker-{count}", "template": {"spec": {"containers": [worker]}}})
        assert reached_by_create(api, job) == entries


def test_a_controllers_own_writes_do_not_match(api):
    deployment = workload("Deployment", pod("w", {"gpu": 1}))
    assert reached_by_patch(api, deployment, annotate("deployment.kubernetes.io/revision", "2")) == set()
    assert reached_by_patch(api, deployment, {"spec": {"replicas": 3}}) == {"validate/workloads"}

    owned = workload("ReplicaSet", pod("w", {"gpu": 1}))
    owner = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "w", "uid": "1"}
    for reference, entries in ((owner, {"validate/workloads"}), ({**owner, "controller": True}, set())):
        owned["metadata"]["ownerReferences"] = [reference]
        assert reached_by_create(api, owned) == entries


@pytest.mark.parametrize(
    ("hard", "entries"),
    [
        ({"gpumem": 1000}, {"validate/quotas"}),
        ({"limits.nvida.com/gpumem": 1000}, {"validate/quotas"}),
        ({"gpugate.io/memory": "80Gi"}, {"validate/quotas"}),
        ({"cpu": 1, "count/jobs.batch": 1, "fast.storageclass.storage.k8s.io/requests.storage": "1Gi"}, set()),
        ({}, set()),
    ],
)
def test_quota(api, hard, entries):
    assert reached_by_create(api, quota("q", hard)) == entries


def test_the_charts_own_pod_is_exempt_and_meets_the_restricted_standard(api, default):
    api.create(default["ServiceAccount"])
    own = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "own", "namespace": "gate"}}
    assert reached_by_create(api, {**own, "spec": default.pod["spec"]}) == set()


def test_the_api_server_knows_every_field(plane, api, require_tools, every_option):
    require_tools("kubectl")
    chart = Rendered(every_option | {"hostNetwork": True}, release="other", namespace=NAMESPACE)
    built_in = [each for each in chart.objects if not each["apiVersion"].startswith(("cert-manager", "monitoring"))]
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": built_in})
    done = plane.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", stdin=listed)
    assert (done.returncode, done.stderr) == (0, "")
