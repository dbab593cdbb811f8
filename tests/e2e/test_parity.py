"""`check` and the live webhook agree on every table case."""

import copy
import json
import re
import time
from datetime import UTC, datetime

import pytest
from support import chart, crds, objects
from support.api import eventually, path_of
from support.cases import load_cases, quantity

# A case's existing pods are stored as they are written, so this label lets them past the webhooks.
EXISTING = "tests.gpugate.io/existing"
ORDER = ("Namespace", "Node", "Queue", "ConfigMap", "Pod", "LimitRange", "ResourceQuota", "GPUBudget")


# Sorted so that cases with one configuration share one `helm install`.
CASES = sorted(load_cases(), key=lambda case: json.dumps(case.config, sort_keys=True))
PODS = [each for case in CASES for each in (*case.cluster, *(s.subject for s in case.steps)) if each["kind"] == "Pod"]


def objects_named_by_pods():
    def named(field):
        return sorted({pod["spec"][field] for pod in PODS if pod["spec"].get(field)})

    priority = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "value": 1}
    runtime = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "handler": "runc"}
    return (
        [priority | {"metadata": {"name": name}} for name in named("priorityClassName")]
        + [runtime | {"metadata": {"name": name}} for name in {"nvidia", *named("runtimeClassName")}]
        + [
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name, "namespace": objects.NAMESPACE}}
            for name in named("serviceAccountName")
        ]
    )


@pytest.fixture(scope="module")
def stage(api, shared_release):
    """What the cases take for granted: their namespaces, the objects that pods name, and the schedulers' types."""
    for name in {pod["metadata"]["namespace"] for pod in PODS}:
        if not api.find(f"/api/v1/namespaces/{name}"):
            api.create_namespace(name)
    named = [api.create(each) for each in objects_named_by_pods()]
    with crds.installed(api, crds.VOLCANO_QUEUE, crds.KAI_QUEUE, crds.VOLCANO_JOB):
        yield
    for each in named:
        api.delete(path_of(each))
    shared_release.uninstall()


@pytest.fixture
def case(request, api, release, stage):
    """The case's cluster is made, and one replica has listed it."""
    case = request.param
    install(release, case.config)
    for each in sorted(case.cluster, key=lambda each: ORDER.index(each["kind"])):
        store(api, each)
    release.start_replica()
    release.await_admission()
    yield case
    release.cut_off()
    release.replicas[0].stop()
    for each in (*case.cluster, *(step.subject for step in case.steps)):
        if each["kind"] == "Namespace":
            api.request("PUT", path_of(each), objects.namespace(each["metadata"]["name"])).checked()
        else:
            api.delete(path_of(each))
    api.delete(f"{chart.CONFIG_MAPS}?labelSelector=gpugate.io/ledger")


def install(release, config):
    # A node in a file has no age, and counts as an old one.
    release.install({"config": {"newNodeSeconds": 0} | config})
    selector = {"matchExpressions": [{"key": EXISTING, "operator": "DoesNotExist"}]}
    if release.api.get(chart.WEBHOOK_CONFIGURATIONS[0])["webhooks"][0]["objectSelector"] != selector:
        release.set_on_every_entry("objectSelector", selector)


def store(api, manifest):
    if manifest["kind"] == "Namespace":
        api.patch(path_of(manifest), manifest)
    elif manifest["kind"] == "Pod":
        pod = copy.deepcopy(manifest)
        pod["metadata"].pop("uid", None)
        pod["metadata"].setdefault("labels", {})[EXISTING] = "true"
        deleted = pod["metadata"].pop("deletionTimestamp", None)
        pod["metadata"].pop("deletionGracePeriodSeconds", None)
        eventually(lambda: "failed calling webhook" not in api.try_create(pod).message, "the selector to take effect")
        api.patch(f"{path_of(pod)}/status", {"status": pod["status"]})
        if deleted:
            terminate(api, pod, grace_is_over=datetime.fromisoformat(deleted) < datetime.now(UTC))
    else:
        api.create(manifest)
    if manifest["kind"] == "ResourceQuota":
        eventually(lambda: api.get(path_of(manifest))["status"].get("hard"), "the quota controller", interval=0.01)


def terminate(api, pod, grace_is_over):
    """With no kubelet, the pod stays. Only the API server can set its deletion time."""
    api.request("DELETE", path_of(pod), {"gracePeriodSeconds": 1 if grace_is_over else 3600}).checked()
    if grace_is_over:
        time.sleep(3)


def patched_fields(pod):
    """All that gpugate may change, with quantities as numbers, since the API server respells them."""

    def numbers(amounts):
        return {name: quantity(text) for name, text in amounts.items()}

    containers = objects.containers_of(pod)
    return {
        "limits": [numbers(each.get("resources", {}).get("limits", {})) for each in containers],
        "requests": [numbers(each.get("resources", {}).get("requests", {})) for each in containers],
        # The API server leaves out an empty value.
        "env": [[{"value": "", **entry} for entry in each.get("env", [])] for each in containers],
        "annotations": {
            k: v for k, v in pod["metadata"].get("annotations", {}).items() if k != "kubernetes.io/limit-ranger"
        },
        "schedulerName": pod["spec"].get("schedulerName") or "default-scheduler",
        "runtimeClassName": pod["spec"].get("runtimeClassName"),
        "terms": [{key: value for key, value in term.items() if value} for term in objects.required_terms(pod)],
    }


def logged_reason(replica, pod):
    """The API server does not pass the reason on. The log line may follow the answer."""
    name = pod["metadata"]["name"]
    lines = eventually(lambda: [each for each in replica.logs("refused") if each["name"] == name], "the refusal's line")
    return lines[-1]["reason"]


def comparable(warnings):
    """Only a dry run of a pod gets the forecast. The API server respells quantities, so figures are left out."""
    ours = (text for text in warnings if not text.startswith(("no room now", "spec.", "metadata.", "unknown field")))
    return {re.sub(r"[\d.]+[KMGT]?i?", "N", text) for text in ours if "m means thousandths" not in text}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id, indirect=True)
def test_check_and_the_webhook_agree(api, release, case, tmp_path):
    for step, checked in zip(case.steps, case.check(tmp_path).results, strict=True):
        is_pod = step.subject["kind"] == "Pod"
        # A workload that was stored would make pods, which `check` does not.
        reply = api.try_create(step.subject, dry_run=not is_pod)

        if "denied the request" in reply.message:
            # Messages may differ, since the API server respells quantities and sorts keys.
            assert logged_reason(release.replicas[0], step.subject) == checked["reason"], reply
        elif reply.status == 403:
            assert ("exceeded quota" in reply.message, checked["reason"]) == (True, "QuotaExceeded"), reply
        elif not checked["allowed"]:
            # Native validation came first.
            assert (reply.status in (400, 422), checked["reason"]) == (True, "InvalidRequest"), reply
        else:
            # A name that is taken is found out only after admission.
            assert reply.ok or reply.body["reason"] == "AlreadyExists", reply
            assert comparable(reply.warnings) == comparable(checked["warnings"])
            if reply.ok and is_pod:
                assert patched_fields(reply.body) == patched_fields(checked["object"])
