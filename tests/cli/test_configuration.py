"""The configuration file, and the profiles that it changes or adds."""

import pytest
from support.binary import EXAMPLES, run

ACME = "profiles:\n  acme:\n    resources: {count: acme.example/npu, memory: acme.example/npu-memory}\n"

# The text, the line at fault, and what the message must hold.
MISTAKES = {
    "a misspelt key": ("mode: warn\nneverfit: deny\n", 2, ["neverfit", "neverFits"]),
    "a misspelt policy": ("policy:\n  denyNodeName: true\n  denyPriviledged: false\n", 3, ["denyPrivileged"]),
    "a misspelt dialect key": ("hami:\n  enabled: true\n  memoryFacter: 2\n", 3, ["memoryFactor"]),
    "a misspelt pool key": (
        "pools:\n  - dialect: hami\n    model: X\n    cards: 1\n    memoryMB: 1\n",
        5,
        ["memoryMiB"],
    ),
    "an unknown mode": ("\nmode: audit\n", 2, ["audit", "enforce", "warn"]),
    "a word for a switch": ("policy:\n  denyNodeName: never\n", 2, ["denyNodeName", "true"]),
    "a word for a number": ("hami:\n  defaultMemory: lots\n", 2, ["defaultMemory"]),
    "a negative factor": ("volcano:\n  memoryFactor: -1\n", 2, ["memoryFactor"]),
    "default cores above 100": ("hami:\n  defaultCores: 101\n", 2, ["defaultCores", "100"]),
    "one namespace in place of a list": ("exemptNamespaces: kube-system\n", 1, ["exemptNamespaces", "list"]),
    "a pool of an unknown dialect": (
        "pools:\n  - {dialect: hamy, model: X, memoryMiB: 1, cards: 1}\n",
        2,
        ["hamy", "hami"],
    ),
    "a pool with no size": ("pools:\n  - {dialect: hami, model: X, cards: 1}\n", 2, ["memoryMiB"]),
    "a negative expiry": ("ledger:\n  expirySeconds: -1\n", 2, ["expirySeconds"]),
    "an unknown card policy": ("volcano:\n  placement:\n    cardPolicy: pack\n", 3, ["pack", "binpack", "spread"]),
    "a key given twice": ("mode: warn\nmode: enforce\n", 2, ["mode"]),
    "a second document": ("mode: warn\n---\nmode: enforce\n", 3, ["document"]),
    "a list at the top": ("- mode: warn\n", 1, []),
    "a profile that nothing asks for": ("profiles:\n  acme: {memoryUnitMiB: 256}\n", 2, ["resources"]),
    "a misspelt profile key": (ACME + "    memoryUnit: 256\n", 4, ["memoryUnitMiB"]),
    "a unit of 0": (ACME + "    memoryUnitMiB: 0\n", 4, ["memoryUnitMiB"]),
    "an unknown inventory format": (ACME + "    inventory: {format: xml}\n", 4, ["xml", "json", "csv"]),
    "an unknown kind of rule": (ACME + "    rules:\n      - chek: {value: memory, max: 4}\n", 5, ["chek", "check"]),
    "a rule about an unknown value": (ACME + "    rules:\n      - check: {value: ram, max: 4}\n", 5, ["ram", "memory"]),
    "a size above the largest": (
        ACME + "    rules:\n      - round: {value: memory, sizes: [4, 32], largest: 16}\n",
        5,
        ["sizes"],
    ),
    "a division by 0": (ACME + "    rules:\n      - derive: {value: cores, from: memory, over: 0}\n", 5, ["over"]),
    "an unknown profile to share a quota with": (ACME + "    quotaOf: nobody\n", 4, ["nobody"]),
    "a quota shared with whole cards, which have no keys": (ACME + "    quotaOf: whole\n", 4, ["whole", "write hami"]),
    "a quota shared with a profile that has no resources": (
        "kai: {quotaOf: kai}\n" + ACME + "    quotaOf: kai\n",
        5,
        ["kai has no quota keys"],
    ),
    "one key counted in two parts": (
        "profiles:\n  whole: {quotaOf: whole}\n",
        2,
        ["limits.nvidia.com/gpu", "write hami"],
    ),
    "keys taken from under another profile": ("hami:\n  quotaOf: volcano\n", 2, ["kai", "the same quotaOf"]),
    "two profiles that point at each other": (
        "profiles:\n  amd: {quotaOf: hygon}\n  hygon: {quotaOf: amd}\n",
        2,
        ["hygon", "amd"],
    ),
    "a resource that another profile has": (
        "profiles:\n  acme:\n    resources: {count: hygon.com/dcunum}\n",
        3,
        ["hygon"],
    ),
}


def profiles(*flags):
    return {profile["name"]: profile for profile in run("profiles", "-o", "json", *flags).json()["profiles"]}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistake_names_file_line_and_cause(mistake, save):
    text, line, causes = MISTAKES[mistake]
    path = save("config.yaml", text)
    outcome = run("check", "-f", EXAMPLES / "pods", "--config", path)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert f"{path}:{line}:" in outcome.stderr
    for cause in causes:
        assert cause in outcome.stderr.partition(str(path))[2]


def test_a_bad_profile_stops_the_server_before_it_listens(save):
    path = save("config.yaml", ACME + "    memoryUnit: 256\n")
    addresses = ("--listen", "127.0.0.1:0", "--health-listen", "127.0.0.1:0")
    outcome = run("serve", "--cluster", EXAMPLES / "cluster", "--config", path, *addresses, timeout=10)
    assert outcome.code == 2
    assert f"{path}:4:" in outcome.stderr
    assert "listening" not in outcome.stderr


def test_the_example_configuration_holds_the_defaults():
    arguments = ("check", "-f", EXAMPLES / "pods", "--cluster", EXAMPLES / "cluster", "-o", "json")
    assert run(*arguments, "--config", EXAMPLES / "config.yaml").results == run(*arguments).results
    assert profiles("--config", EXAMPLES / "config.yaml") == profiles()


def test_every_built_in_profile_is_on():
    listed = profiles()
    assert {"hami", "volcano", "kai", "whole", "amd", "Ascend910B3", "BI-V150", "neuron", "vastai"} <= listed.keys()
    assert all(profile["enabled"] for profile in listed.values())
    assert listed["whole"]["slicePrefix"] == "nvidia.com/mig-"
    assert {"gpu-fraction", "gpu-memory"} <= set(listed["kai"]["requestAnnotations"])
    assert {"nvidia.com/use-gputype", "nvidia.com/gpumem-percentage"} <= set(listed["hami"]["frozenAnnotations"])
    assert set(listed) <= set(run("profiles").stdout.split())


def test_a_change_keeps_the_rest_of_the_profile(save):
    path = save("config.yaml", "hami: {resources: {count: x.io/gpu}}\nprofiles: {hygon: {enabled: false}}\n")
    listed = profiles("--config", path)
    assert listed["hami"]["resources"] == profiles()["hami"]["resources"] | {"count": "x.io/gpu"}
    assert not listed["hygon"]["enabled"]


def test_a_new_profile_takes_the_scheduler_of_hami(save):
    acme = profiles("--config", save("config.yaml", ACME + "hami: {schedulerName: sharing}\n"))["acme"]
    assert acme["schedulerName"] == "sharing"
    assert acme["resources"] == {"count": "acme.example/npu", "memory": "acme.example/npu-memory"}
