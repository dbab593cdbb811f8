"""`gpugate usage` on files."""

import subprocess

import pytest
import yaml
from support import objects
from support.binary import EXAMPLES, clean_environment, gpugate_path, run

USAGE_OF_EXAMPLES = ("usage", "--cluster", EXAMPLES / "cluster")
QUOTAS = """\
team-a/gpu-budget
  limits.nvidia.com/gpumem    3660 / 10000  MiB    ███████░░░░░░░░░░░░░  37%
  limits.nvidia.com/gpucores      30 / 200  cores  ███░░░░░░░░░░░░░░░░░  15%
  largest pods  notebook  1 GPU  3660 MiB  30 cores
"""
NODES = """\
gpu-1  GPU-a0  NVIDIA-Tesla T4  3660 / 15360  MiB  ██░░░░░░░░  24%  30 / 100  cores  ███░░░░░░░  30%
       GPU-a1  NVIDIA-Tesla T4     0 / 15360  MiB  ░░░░░░░░░░   0%   0 / 100  cores  ░░░░░░░░░░   0%
gpu-2  GPU-b0  NVIDIA-Tesla T4     0 / 15360  MiB  ░░░░░░░░░░   0%   0 / 100  cores  ░░░░░░░░░░   0%
"""


def running(name, limits, phase="Running", **options):
    return objects.stored(objects.pod(name, limits, **options), phase)


@pytest.fixture
def usage(tmp_path):
    return lambda cluster, *flags: run(
        "usage", "--cluster", objects.write_list(tmp_path / "cluster.json", cluster), *flags
    )


def test_text():
    assert run(*USAGE_OF_EXAMPLES).stdout == QUOTAS
    assert run(*USAGE_OF_EXAMPLES, "--nodes").stdout == f"{QUOTAS}\n{NODES}"


def test_json_and_yaml():
    report = run(*USAGE_OF_EXAMPLES, "--nodes", "-o", "json").json()
    assert report["quotas"] == [
        {
            "namespace": "team-a",
            "name": "gpu-budget",
            "limits": [
                {"key": "limits.nvidia.com/gpumem", "unit": "MiB", "used": 3660, "limit": 10000},
                {"key": "limits.nvidia.com/gpucores", "unit": "cores", "used": 30, "limit": 200},
            ],
            "pods": [{"name": "notebook", "charge": {"devices": 1, "memoryMiB": 3660, "cores": 30}}],
        }
    ]
    assert report["nodes"][0]["cards"][0] == {
        "id": "GPU-a0",
        "model": "NVIDIA-Tesla T4",
        "memoryMiB": 15360,
        "usedMemoryMiB": 3660,
        "cores": 100,
        "usedCores": 30,
    }
    assert yaml.safe_load(run(*USAGE_OF_EXAMPLES, "--nodes", "-o", "yaml").stdout) == report


@pytest.mark.parametrize(("flags", "shown"), [((), ["a", "b"]), (("-A",), ["a", "b"]), (("-n", "b"), ["b"])])
def test_which_namespaces_are_shown(usage, flags, shown):
    cluster = [objects.quota("budget", {"gpumem": 1}, namespace=name) for name in "ba"]
    cluster.append(objects.quota("cpu-only", {"limits.cpu": 1}, namespace="b"))
    assert [quota["namespace"] for quota in usage(cluster, *flags, "-o", "json").json()["quotas"]] == shown


def test_a_namespace_with_no_quota_is_said():
    outcome = run(*USAGE_OF_EXAMPLES, "-n", "team-b")
    assert (outcome.code, outcome.stdout) == (0, "Namespace team-b has no GPU quota.\n")


def test_the_five_largest_pods_that_the_quota_counts_are_listed(usage):
    cluster = [
        objects.quota("budget", {"gpumem": 9000}),
        *(running(f"size-{size}", {"gpu": 2, "gpumem": size}) for size in range(1, 8)),
        running("finished", {"gpumem": 500}, "Succeeded"),
        running("volcano", {"vgpu-memory": 500}),
    ]
    (quota,) = usage(cluster, "-o", "json").json()["quotas"]
    assert quota["limits"][0]["used"] == 56
    assert [pod["name"] for pod in quota["pods"]] == ["size-7", "size-6", "size-5", "size-4", "size-3"]


def test_a_bar_ends_at_its_width_when_the_quota_is_overrun_or_zero(usage):
    cluster = [objects.quota("budget", {"gpumem": 100, "gpucores": 0}), running("old", {"gpumem": 250})]
    _, memory, cores, _ = usage(cluster).stdout.splitlines()
    assert memory.split()[-2:] == ["█" * 20, "250%"]
    assert cores.split()[-2:] == ["░" * 20, "0%"]


def test_cards_of_each_dialect_are_shown_once(usage):
    labels = {"nvidia.com/gpu.count": 1, "nvidia.com/gpu.memory": 15360}
    record = {"volcano.sh/vgpu-ids-new": "a10-0,NVIDIA,4096,30:"}
    cluster = [
        objects.volcano_node("a10", ["A10"]),
        objects.labelled_node("kai", 2),
        objects.hami_node("t4", ["T4"], labels),
        running("rank", {"vgpu-number": 1, "vgpu-memory": 4096, "vgpu-cores": 30}, nodeName="a10", annotations=record),
        running("embed", {}, nodeName="kai", schedulerName="kai-scheduler", annotations={"gpu-fraction": 0.5}),
    ]
    nodes = usage(cluster, "--nodes", "-o", "json").json()["nodes"]
    cards = [(card["id"], card["usedMemoryMiB"], card["usedCores"]) for node in nodes for card in node["cards"]]
    assert cards == [("a10-0", 4096, 30), ("kai-0", 20450, 0), ("kai-1", 0, 0), ("t4-0", 0, 0)]


def test_with_no_cluster_to_read_it_exits_2():
    outcome = run("usage")
    assert (outcome.code, outcome.stdout) == (2, "")
    assert "kubeconfig" in outcome.stderr


def test_under_the_name_of_a_kubectl_plugin(tmp_path):
    plugin = tmp_path / "kubectl-gpugate"
    plugin.symlink_to(gpugate_path())
    done = subprocess.run(
        [plugin, *USAGE_OF_EXAMPLES], env=clean_environment(), capture_output=True, timeout=60, check=True
    )
    assert done.stdout.decode() == QUOTAS
