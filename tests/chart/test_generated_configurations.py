"""Whatever the configuration, a pod that the binary would charge reaches it.

Seeded random values go through Helm. The binary says which pods it charges, and a real API server evaluates the
conditions. Each configuration's entry calls the stand-in under its own path, so one dry run answers for all of them.
"""

import base64
import random

import pytest
import yaml
from support.api import eventually, path_of
from support.binary import run
from support.objects import pod, write_list
from support.rendering import Rendered

# Each is a header of the answer, and Python reads at most 100.
SEEDS = range(90)
BLANK = None
SCHEDULERS = ("kai-scheduler", "hami-scheduler", "other-scheduler")
NAMESPACES = ("team-a", "ops", "kai-scale-adjust", "kube-system")
SHARES = ("gpu-fraction", "gpu-memory", "x.io/share", "x.io/share-mib", "acme.example/share")
BUILT_IN = (
    *("nvidia.com/gpu", "nvidia.com/gpumem", "nvidia.com/gpucores", "nvidia.com/mig-1g.5gb"),
    *("volcano.sh/vgpu-number", "volcano.sh/vgpu-memory", "amd.com/gpu", "amd.com/gpumem", "hygon.com/dcunum"),
    *("huawei.com/Ascend310P", "iluvatar.ai/MR-V100-vgpu"),
)
RENAMED = (
    *(f"{name}.x.io/{role}" for name in ("hami", "volcano", "amd", "acme") for role in ("count", "memory")),
    *("x.io/slice-1g.5gb", "file.x.io/gpu", "file.x.io/mem", "file.x.io/dcu", "file.x.io/chip"),
    *("huawei.com/Ascend999", "huawei.com/Ascend999-memory", "iluvatar.ai/BI-V999-vgpu"),
)
PODS = [
    *(pod("p", {resource: 1}) for resource in (*BUILT_IN, *RENAMED)),
    *(pod("p", {resource: 0}, schedulerName="hami-scheduler") for resource in ("gpumem", "hami.x.io/memory")),
    *(pod("p", annotations={key: "0.5"}, schedulerName=scheduler) for key in SHARES for scheduler in SCHEDULERS),
    *(pod("p", {"gpu": 1, "gpumem": 1}, namespace=name) for name in NAMESPACES[1:]),
]


def some_of(dice, choices):
    """Each key is left out, left blank as a template leaves it, or given one of its values."""
    return {key: dice.choice([BLANK, *values]) for key, values in choices.items() if dice.random() < 0.7}


def any_values(seed):
    dice = random.Random(seed)
    switch = [True, True, False, "true", "false", "yes", "no", "On", "OFF"]

    def profile(name, **more):
        resources = some_of(dice, {role: [f"{name}.x.io/{role}"] for role in ("count", "memory")})
        return some_of(dice, {"enabled": switch, "resources": [resources] * 3, "schedulerName": SCHEDULERS, **more})

    def kai():
        shares = some_of(dice, {"fraction": ["x.io/share"], "memory": ["x.io/share-mib"] * 3 + [""]})
        return some_of(
            dice,
            {"enabled": switch, "schedulerName": SCHEDULERS, "shares": [shares] * 5, "helperNamespaces": [[], ["ops"]]},
        )

    def given(choices):
        # The chart's schema refuses a blank at these levels.
        return {key: value for key, value in some_of(dice, choices).items() if value is not BLANK}

    acme = profile("acme")
    acme["resources"] = {**(acme.get("resources") or {}), "count": "acme.x.io/count"}
    whole = some_of(dice, {"enabled": switch, "resources": [{"slicePrefix": "x.io/slice-"}, {"slicePrefix": BLANK}]})
    sharer = {"shares": {"fraction": "acme.example/share"}, **some_of(dice, {"schedulerName": SCHEDULERS})}
    added = {"acme": [acme] * 3, "sharer": [sharer] * 3, "whole": [whole] * 3}
    changed = {"amd": [profile("amd")] * 3, "volcano": [profile("volcano")], "kai": [kai()]}
    config = given({"hami": [profile("hami")] * 5, "volcano": [profile("volcano")] * 5, "kai": [kai()] * 5})
    config |= given({"exemptNamespaces": [[], ["ops"]]}) | {"profiles": given(added | changed)}

    chip = {"commonWord": "Ascend999", "memoryAllocatable": 1024, "memoryCapacity": 1024}
    chip |= some_of(dice, {"resourceName": ["file.x.io/chip", ""]})
    nvidia = some_of(
        dice, {"resourceCountName": ["file.x.io/gpu"] * 3 + [""], "resourceMemoryName": ["file.x.io/mem"] * 3 + ["", 0]}
    )
    sections = {
        "nvidia": [nvidia] * 3,
        "hygon": [{"resourceCountName": "file.x.io/dcu"}, {}],
        "vnpus": [[chip], {"configs": [chip]}, []],
        "iluvatars": [[{"commonWord": "BI-V999"}]],
    }
    file = some_of(dice, sections)
    return {"config": config, "hamiDeviceConfig": dice.choice([BLANK, file, yaml.safe_dump(file)])}


def charged_by_binary(chart, folder):
    """The indexes of the pods that are charged, or that would be if they were valid."""
    flags = []
    for name, flag in (("config.yaml", "--config"), ("device-config.yaml", "--hami-device-config")):
        if name in chart["ConfigMap"]["data"]:
            (folder / name).write_text(chart["ConfigMap"]["data"][name])
            flags += [flag, folder / name]
    # Unlike the JSON, the text shows a charge whose memory is not known.
    outcome = run("check", *flags, "-f", write_list(folder / "pods.json", PODS))
    assert outcome.code != 2, outcome.stderr
    results = outcome.stdout.split("\n\n")[:-1]
    assert len(results) == len(PODS)
    return {index for index, text in enumerate(results) if "\n  charge " in text or text.startswith("REFUSED")}


@pytest.fixture(scope="module")
def charts():
    return {seed: Rendered(any_values(seed)) for seed in SEEDS}


@pytest.fixture(scope="module")
def reached(plane, stand_in, charts):
    """For each pod, the seeds whose conditions it meets."""
    api = plane.api
    for name in NAMESPACES[:-1]:
        api.create_namespace(name)
    api.create(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": "kube-system"}}
    )
    bundle = base64.b64encode(plane.ca_file.read_bytes()).decode()
    configuration = {**charts[0].configurations["validate"], "webhooks": []}
    for seed, chart in charts.items():
        routed = {"name": f"seed-{seed}.gpugate.io", "clientConfig": {"url": f"{stand_in}/{seed}", "caBundle": bundle}}
        configuration["webhooks"].append(chart.entries["validate/pods"] | routed | {"timeoutSeconds": 30})
    api.create(configuration)
    eventually(lambda: api.try_create(pod("p", {"gpu": 1}), dry_run=True).warnings, "the webhooks", timeout=60)
    replies = [api.try_create(each, dry_run=True) for each in PODS]
    api.delete(path_of(configuration))
    assert [reply for reply in replies if not reply.ok] == []
    return [{int(warning) for warning in reply.warnings if warning.isdigit()} for reply in replies]


def test_every_pod_that_would_be_charged_reaches_gpugate(charts, reached, tmp_path):
    charged = {seed: charged_by_binary(chart, tmp_path) for seed, chart in charts.items()}
    for seed, indexes in charged.items():
        assert [PODS[index] for index in indexes if seed not in reached[index]] == [], any_values(seed)

    # The values must matter: every pod is charged under some, and most are free under others.
    times_charged = [sum(index in indexes for indexes in charged.values()) for index in range(len(PODS))]
    assert [PODS[index] for index, times in enumerate(times_charged) if times == 0] == []
    assert sum(len(seeds) < len(SEEDS) for seeds in reached) > 0.9 * len(PODS)
