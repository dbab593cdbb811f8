"""What `check` prints for people."""

import json
import os
import pty
import re
import subprocess

import pytest
from support import objects
from support.binary import EXAMPLES, clean_environment, gpugate_path, run

CHECK_EXAMPLES = ("check", "-f", EXAMPLES / "pods", "--cluster", EXAMPLES / "cluster")
HOSTILE = "x\x1b[2J\x9b31m\r\nADMITTED  forged\x07\u202e"

# The backslashes only continue lines that are too long for this file.
EXAMPLES_REPORT = """\
ADMITTED  Pod team-a/embed
  patch     + spec.containers[0].resources.limits[nvidia.com/gpumem-percentage]: 25
            + spec.schedulerName: hami-scheduler
            + metadata.annotations[gpugate.io/charge]: 1 GPU, 3840 MiB, 0 cores
  charge    1 GPU, 3840 MiB, 0 cores (hami)
            3840 MiB = 1 GPU x 3840 MiB, 25% of a card
  quota     gpu-budget, limits.nvidia.com/gpumem: 3660 used + 3840 = 7500 of 10000 MiB
  forecast  node gpu-1, card GPU-a1

ADMITTED  Pod team-a/serve
  patch     + spec.schedulerName: hami-scheduler
            + metadata.annotations[gpugate.io/charge]: 2 GPUs, 2000 MiB, 40 cores
  charge    2 GPUs, 2000 MiB, 40 cores (hami)
            2000 MiB = 2 GPUs x 1000 MiB
            40 cores = 2 GPUs x 20 cores
  quota     gpu-budget, limits.nvidia.com/gpumem: 7500 used + 2000 = 9500 of 10000 MiB
            gpu-budget, limits.nvidia.com/gpucores: 30 used + 40 = 70 of 200 cores
  forecast  node gpu-1, cards GPU-a1, GPU-a0

REFUSED   Pod team-a/train
  patch     + spec.schedulerName: hami-scheduler
            + metadata.annotations[gpugate.io/charge]: 2 GPUs, 800 MiB, 0 cores
  charge    2 GPUs, 800 MiB, 0 cores (hami)
            800 MiB = 2 GPUs x 400 MiB
  quota     gpu-budget, limits.nvidia.com/gpumem: 9500 used + 800 = 10300 of 10000 MiB
  reason    QuotaExceeded
            exceeded quota: gpu-budget, limits.nvidia.com/gpumem: \
requested 800 MiB (2 GPUs x 400 MiB), used 9500 MiB, limit 10000 MiB
            Left now: 500 MiB. This would fit: 2 GPUs x 250 MiB, or 1 GPU x 400 MiB.

2 admitted, 1 refused
"""


def check_text(tmp_path, subjects, cluster=()):
    sent, existing = (
        objects.write_list(tmp_path / "new.json", subjects),
        objects.write_list(tmp_path / "old.json", cluster),
    )
    return run("check", "-f", sent, "--cluster", existing)


def test_the_examples():
    outcome = run(*CHECK_EXAMPLES)
    assert (outcome.stdout, outcome.stderr) == (EXAMPLES_REPORT, "")


def test_a_rewritten_percentage_a_workload_and_a_quota(tmp_path):
    subjects = [
        objects.quota("budget", {"vgpu-memory": 40000, "gpugate.io/core": 100}),
        objects.pod("rank", {"vgpu-number": 2, "vgpu-memory-percentage": 33}),
        objects.workload("StatefulSet", objects.pod("index", {"vgpu-memory": 10000}), 5),
    ]
    assert (
        check_text(tmp_path, subjects, [objects.volcano_node("a10")]).stdout
        == """\
ADMITTED  ResourceQuota team-a/budget
  warning   gpugate.io/core limits no GPU; did you mean gpugate.io/cores?

ADMITTED  Pod team-a/rank
  patch     + spec.containers[0].resources.limits[volcano.sh/vgpu-memory]: 7599
            - spec.containers[0].resources.limits[volcano.sh/vgpu-memory-percentage]
            + spec.schedulerName: volcano
            + metadata.annotations[gpugate.io/charge]: 2 GPUs, 15198 MiB, 0 cores
  charge    2 GPUs, 15198 MiB, 0 cores (volcano)
            15198 MiB = 2 GPUs x 7599 MiB
  quota     budget, limits.volcano.sh/vgpu-memory: 0 used + 15198 = 15198 of 40000 MiB
  forecast  node a10, cards a10-1, a10-0

ADMITTED  StatefulSet team-a/index
  charge    1 GPU, 10000 MiB, 0 cores for each pod (volcano)
  warning   only 2 of 5 pods fit in quota budget, limits.volcano.sh/vgpu-memory: \
they need 50000 MiB, and it has 24802 MiB left

3 admitted, 0 refused
"""
    )


def test_nothing_to_judge_is_said():
    outcome = run("check", "-f", "-", stdin="# empty\n")
    assert (outcome.code, outcome.stdout) == (0, "No pods or workloads were found.\n")


def test_an_unreadable_node_is_named_on_standard_error(tmp_path):
    broken = objects.node("bad", {"gpu": 10}, annotations={"hami.io/node-nvidia-register": "[{"})
    outcome = check_text(tmp_path, [objects.pod("web", {"cpu": 1})], [broken])
    assert outcome.code == 0
    assert outcome.stderr.startswith("gpugate: node bad was skipped: hami.io/node-nvidia-register")


def test_colour_adds_nothing_but_colour():
    coloured = run(*CHECK_EXAMPLES, "--color", "always").stdout
    assert "\x1b[31mREFUSED" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == EXAMPLES_REPORT


@pytest.mark.parametrize(
    ("flags", "env", "coloured"),
    [((), {}, True), ((), {"NO_COLOR": "1"}, False), (("--color", "never"), {}, False)],
    ids=["by default", "NO_COLOR", "never"],
)
def test_colour_on_a_terminal(flags, env, coloured):
    screen, terminal = pty.openpty()
    try:
        command = [gpugate_path(), "check", "-f", EXAMPLES / "pods/2-admitted.yaml", *flags]
        subprocess.run(
            command, stdout=terminal, env=clean_environment({"TERM": "xterm", **env}), timeout=60, check=True
        )
        assert os.read(screen, 1) == (b"\x1b" if coloured else b"A")
    finally:
        os.close(screen)
        os.close(terminal)


def assert_harmless(text):
    assert "forged" in text
    assert all(line.isprintable() and not line.startswith("ADMITTED  forged") for line in text.split("\n"))


def test_hostile_names_stay_text(tmp_path):
    cluster = [
        objects.hami_node(HOSTILE, [{"type": HOSTILE}]),
        objects.quota(HOSTILE, {"gpumem": 100}, namespace=HOSTILE),
        objects.stored(objects.pod(HOSTILE + "old", {"gpumem": 1}, namespace=HOSTILE)),
    ]
    subjects = [
        objects.pod(HOSTILE, {"gpumem": 1}, namespace=HOSTILE, annotations={"hami.io/gpu-scheduler-policy": HOSTILE}),
        objects.pod("large", {"gpumem": 100}, namespace=HOSTILE, annotations={"nvidia.com/use-gputype": "H100"}),
        objects.pod("invalid", containers=[objects.container(HOSTILE, {"gpu": HOSTILE})]),
    ]
    assert_harmless(check_text(tmp_path, subjects, cluster).stdout)
    assert_harmless(run("usage", "-A", "--nodes", "--cluster", tmp_path / "old.json").stdout)


def test_hostile_text_in_an_error_stays_text(save):
    assert_harmless(run("profiles", "--config", save("config.json", json.dumps({HOSTILE: 1}))).stderr)
    assert_harmless(run("check", "-f", save(f"{HOSTILE}.yaml", "[")).stderr)
