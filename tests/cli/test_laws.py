"""The two laws of docs/mixed-fleets.md, over seeded random fleets. tests/peers tries them on the real schedulers."""

import copy
from random import Random

import pytest
from support import objects
from support.binary import run
from support.cases import check
from support.fleets import HAMI, random_fleet, random_pod
from support.schedulers import SetAside, set_aside

SEEDS = range(60)
AMPLE = {"gpugate.io/devices": 10**6, "gpugate.io/memory": "1Pi", "gpugate.io/cores": 10**6}


def fleet_and_pods(seed):
    random = Random(seed)
    return random_fleet(random), [random_pod(f"pod-{index}", random) for index in range(50)]


def starts_on(pod, fleet):
    return {machine.name: taken for machine in fleet if (taken := set_aside(pod, machine))}


def breaks_policy(pod):
    return pod["spec"]["schedulerName"] == HAMI and "securityContext" in pod["spec"]["containers"][0]


def usage_when_bound(folder, fleet, bindings):
    """Each pod has a namespace to itself."""
    cluster = [machine.node for machine in fleet]
    for index, (pod, node) in enumerate(bindings):
        bound = copy.deepcopy(pod)
        bound["metadata"]["namespace"], bound["spec"]["nodeName"] = f"team-{index:04}", node
        cluster += [objects.stored(bound), objects.quota("all", AMPLE, bound["metadata"]["namespace"])]
    report = run("usage", "-o", "json", "--cluster", objects.write_list(folder / "bound.json", cluster)).json()
    used = [{limit["key"]: limit["used"] for limit in quota["limits"]} for quota in report["quotas"]]
    return [SetAside(*(each[key] for key in AMPLE)) for each in used]


@pytest.mark.parametrize("mode", ["enforce", "warn"])
def test_a_pod_that_would_have_run_still_runs(mode, tmp_path):
    tried = 0
    for seed in SEEDS:
        fleet, pods = fleet_and_pods(seed)
        results = check(tmp_path, pods, [machine.node for machine in fleet], {"mode": mode}).results
        for pod, result in zip(pods, results, strict=True):
            if starts_on(pod, fleet) and not breaks_policy(pod):
                tried += 1
                assert result["allowed"], (seed, pod, result["message"])
                assert starts_on(result["object"], fleet), (seed, pod, result["object"])
    assert tried > 500


def test_a_pod_pays_at_least_what_is_set_aside_and_once_bound_no_more(tmp_path):
    tried = 0
    for seed in SEEDS:
        fleet, pods = fleet_and_pods(seed)
        results = check(tmp_path, pods, [objects.quota("all", AMPLE), *(machine.node for machine in fleet)]).results
        bindings, expected = [], []
        for result in (each for each in results if each["allowed"]):
            charge = SetAside(*result["charge"].values())
            for node, taken in starts_on(result["object"], fleet).items():
                assert all(paid >= due for paid, due in zip(charge, taken, strict=True)), (seed, node, result)
                bindings.append((result["object"], node))
                expected.append(taken)
        for binding, used, taken in zip(bindings, usage_when_bound(tmp_path, fleet, bindings), expected, strict=True):
            assert used == taken, (seed, binding)
        tried += len(bindings)
    assert tried > 500
