"""Steered pods under the real kube-scheduler."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import objects
from support.api import eventually

PRODUCT = "nvidia.com/gpu.product"
MODELS = {"h100": ("NVIDIA-H100-80GB-HBM3", 81559), "t4": ("Tesla-T4", 15360), "l4": ("NVIDIA-L4", 23034)}


def expression(key, operator, *values):
    return {"key": key, "operator": operator} | ({"values": list(values)} if values else {})


def requiring(*terms):
    return {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": list(terms)}}


LIKES_H100 = {
    "preferredDuringSchedulingIgnoredDuringExecution": [
        {"weight": 100, "preference": {"matchExpressions": [expression(PRODUCT, "In", MODELS["h100"][0])]}}
    ]
}
OWN_TERMS = [
    {},
    requiring({"matchExpressions": [expression("zone", "In", "east")]}),
    requiring(*({"matchExpressions": [expression("zone", "In", zone)]} for zone in ("east", "west"))),
    requiring({"matchExpressions": [expression(PRODUCT, "NotIn", "NVIDIA-L4")]}, {}),
    requiring(*({"matchFields": [expression("metadata.name", "In", name)]} for name in ("l4-west", "h100-east"))),
]


@pytest.fixture
def fleet(api):
    """Each model in each of two zones, with the stock device plugin."""
    for model, (product, mib) in MODELS.items():
        for zone in ("east", "west"):
            labels = {PRODUCT: product, "zone": zone}
            api.create(objects.labelled_node(f"{model}-{zone}", 40, mib, labels, {"pods": 110}))
    yield
    api.delete("/api/v1/nodes")


def models_once_bound(member, count):
    def nodes():
        names = [pod["spec"].get("nodeName") for pod in member.pods()]
        return names if len(names) == count and all(names) else None

    return Counter(name.partition("-")[0] for name in eventually(nodes, "every pod to be bound", timeout=60))


def test_with_the_h100s_used_up_no_pod_lands_on_one(control_plane, api, release, fleet, new_team):
    release.install()
    team = new_team(2)
    team.limit({"gpugate.io/devices.h100": 2})
    (replica,) = release.up()
    first, second = team.members

    with control_plane.scheduling():
        # They show that the scheduler takes an H100 if it may.
        for _ in range(2):
            assert api.try_create(first.pod_with({"gpu": 1}, affinity={"nodeAffinity": LIKES_H100})).warnings == []
        assert models_once_bound(first, 2) == {"h100": 2}

        for index in range(30):
            affinity = OWN_TERMS[index % len(OWN_TERMS)] | LIKES_H100
            pod = second.pod_with({"gpu": 1}, **({"affinity": {"nodeAffinity": affinity}} if index % 10 else {}))
            reply = api.try_create(pod)
            assert reply.ok and "steered to" in reply.warnings[0], reply

        assert models_once_bound(second, 30).keys() == {"t4", "l4"}
    assert replica.metric("gpugate_steered_pods_total") == 30
    assert replica.metric("gpugate_budget_used", budget=team.name) == 2


def test_a_burst_that_races_for_the_last_h100s_is_admitted_by_clients_that_retry(
    control_plane, api, release, fleet, new_team
):
    release.install()
    team = new_team(1)
    team.limit({"gpugate.io/devices.h100": 2})
    release.up(replicas=3)
    (member,) = team.members
    pods = [member.pod_with({"gpu": 1}) for _ in range(30)]

    with ThreadPoolExecutor(len(pods)) as pool:
        replies = list(pool.map(member.operator.try_create, pods))
    lost = [pod for pod, reply in zip(pods, replies, strict=True) if not reply.ok]

    assert lost
    for reply in replies:
        assert reply.ok or (reply.status, reply.body["details"]["retryAfterSeconds"]) == (429, 1), reply
    assert [reply for reply in map(api.try_create, lost) if not reply.ok] == []
    assert sum("affinity" not in pod["spec"] for pod in member.pods()) == 2


def test_the_validator_trusts_no_steering(release, fleet, new_team):
    release.install()
    team = new_team(1)
    team.limit({"gpugate.io/devices.h100": 0})
    (replica,) = release.up()
    steered = replica.mutate(team.members[0].pod_with({"gpu": 1}))
    assert replica.validate(steered, dry_run=True)["allowed"]

    terms = steered["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    terms["nodeSelectorTerms"].append({"matchExpressions": [expression("zone", "Exists")]})

    assert "exceeded budget" in replica.validate(steered, dry_run=True)["status"]["message"]
