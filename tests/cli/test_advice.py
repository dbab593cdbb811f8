"""Advice is right when followed: every suggestion, applied to the pod as it was sent, is admitted."""

import copy
import re
from random import Random

import pytest
from support import objects
from support.cases import check
from support.fleets import random_fleet, random_pod

SIZES = {
    "nvidia.com/gpu": ("nvidia.com/gpumem", "nvidia.com/gpucores"),
    "volcano.sh/vgpu-number": ("volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores"),
}


def limits_of(pod):
    return pod["spec"]["containers"][0]["resources"].get("limits", {})


def resized(pod, count, figure, unit):
    """An option that keeps the count lowers a figure. Any other lowers the count."""
    changed = copy.deepcopy(pod)
    limits, annotations = limits_of(changed), changed["metadata"].get("annotations", {})
    counts, key = (limits, next(iter(limits))) if limits else (annotations, "gpu-fraction-num-devices")
    if counts[key] != count:
        counts[key] = count
    elif not limits:
        annotations.pop("gpu-fraction", None)
        annotations["gpu-memory"] = figure
    else:
        memory, cores = SIZES[key]
        assert limits.keys() != {key}, "a pod of whole cards has no figure to lower"
        limits[memory if unit == "MiB" else cores] = figure
        if unit == "MiB":
            limits.pop(f"{memory}-percentage", None)
    return changed


def following(pod, message):
    for options in re.findall(r"This would fit: (.*?)\.$", message, re.MULTILINE):
        for option in options.split(", or "):
            yield "size", resized(pod, *re.fullmatch(r"(\d+) GPUs?(?: x (\d+) (MiB|cores?))?", option).groups())
    for where, key, value in re.findall(r'It would fit with the (annotation|nodeSelector) (\S+): "(.*)"', message):
        changed = copy.deepcopy(pod)
        parent, field = ("metadata", "annotations") if where == "annotation" else ("spec", "nodeSelector")
        changed[parent].setdefault(field, {})[key] = value
        yield where, changed


def each_under_its_own_quota(folder, fleet, trials):
    pods, quotas = [], []
    for index, (pod, hard) in enumerate(trials):
        pods.append(pod | {"metadata": pod["metadata"] | {"namespace": f"team-{index}"}})
        quotas.append(objects.quota("budget", hard, f"team-{index}"))
    return check(folder, pods, [*quotas, *(machine.node for machine in fleet)]).results


def random_quota(random):
    keys = {
        "gpugate.io/memory": f"{random.randint(5, 90)}Gi",
        "gpugate.io/cores": random.randint(30, 300),
        "gpugate.io/devices": random.randint(1, 5),
    }
    return dict(random.sample(sorted(keys.items()), random.randint(1, 3)))


def test_what_is_said_to_fit_a_quota_is_admitted(tmp_path):
    followed = []
    for seed in range(60):
        random = Random(seed)
        fleet = random_fleet(random)
        trials = [(random_pod("pod", random), random_quota(random)) for _ in range(60)]
        again = [
            (kind, changed, hard, result["message"])
            for (pod, hard), result in zip(trials, each_under_its_own_quota(tmp_path, fleet, trials), strict=True)
            for kind, changed in following(pod, result["message"] or "")
        ]
        results = each_under_its_own_quota(tmp_path, fleet, [(changed, hard) for _, changed, hard, _ in again])
        for (kind, changed, _, advice), result in zip(again, results, strict=True):
            assert result["allowed"], (seed, advice, changed, result["message"])
            followed.append(kind)
    assert min(followed.count(kind) for kind in ("size", "annotation", "nodeSelector")) >= 5


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ({"gpumem": "4GB"}, [4096]),
        ({"gpumem": "4 GiB"}, [4096]),
        ({"gpumem": "4G"}, [4096, 3815]),
        ({"gpumem": "512MB"}, [512]),
        ({"gpumem": "2M"}, [2, 2048]),
        ({"gpumem": "3000m"}, [3000]),
        ({"gpumem": "50%"}, [7680]),
        ({"gpumem": "0.25"}, [3840]),
        ({"gpumem": "4294967296"}, [4096]),
        ({"gpumem-percentage": "50%"}, [7680]),
        ({"gpumem-percentage": "0.5"}, [7680]),
        ({"gpu": "0.5"}, [7680]),
        ({"gpu": "250m"}, [3840]),
    ],
    ids=str,
)
def test_what_a_unit_is_said_to_be_is_admitted(slip, meant, tmp_path):
    cluster, sent = [objects.hami_node("t4")], objects.amounts({"gpu": 1} | slip)
    (result,) = check(tmp_path, [objects.pod("slip", sent)], cluster).results
    pods = []
    for advice in re.findall(r"write ([^;]*)", result["message"] or result["warnings"][0]):
        kept = {"nvidia.com/gpu": 1} if advice.endswith("in its place") else sent
        pods.append(objects.pod(f"pod-{len(pods)}", kept | dict(re.findall(r"(\S+): (\d+)", advice))))
    results = check(tmp_path, pods, cluster).results
    assert [(each["allowed"], each["charge"]["memoryMiB"]) for each in results] == [(True, mib) for mib in meant]
