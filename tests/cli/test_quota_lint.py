"""A ResourceQuota is itself checked, since Kubernetes accepts any GPU key in silence."""

import pytest
from support import objects
from support.cases import check


def lint(folder, hard, **options):
    return check(folder, [objects.quota("budget", hard)], **options)


def test_a_sound_quota_has_no_result(tmp_path):
    hard = {
        "gpumem": "8k",
        "gpucores": 200,
        "gpu": 4,
        "vgpu-memory": 0,
        "gpugate.io/memory": "80Gi",
        "limits.memory": "4Gi",
        "limits.nvidia.com/mig-1g.5gb": 2,
        "requests.nvidia.com/mig-1g.5gb": 2,
        "requests.aliyun.com/gpu-mem": 8,
        "requests.hygon.com/dcu": 1,
    }
    outcome = lint(tmp_path, hard | {"example.com/licences": 3, "pods": 10})
    assert (outcome.code, outcome.results) == (0, [])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("limits.nvidia.com/gpumemory", "limits.nvidia.com/gpumem"),
        ("limits.nvidia.com/gpucore", "limits.nvidia.com/gpucores"),
        ("limit.nvidia.com/gpumem", "limits.nvidia.com/gpumem"),
        ("nvidia.com/gpumem", "limits.nvidia.com/gpumem"),
        ("limits.volcano.sh/vgpu-mem", "limits.volcano.sh/vgpu-memory"),
        ("limits.hygon.com/dcumen", "limits.hygon.com/dcumem"),
        ("gpugate.io/core", "gpugate.io/cores"),
        ("gpugate.io/gpus", "gpugate.io/devices"),
        ("requests.nvidia.com/gpumem", "limits.nvidia.com/gpumem"),
        ("limits.nvidia.com/gpumem-percentage", "limits.nvidia.com/gpumem"),
        ("limits.nvidia.com/gpu.shared", "limits.nvidia.com/gpu?"),
        ("limits.nvidia.com/vram", "limits.nvidia.com/gpumem"),
        ("nvidia.com/mig-1g.10gb", "limits.nvidia.com/mig-1g.10gb"),
    ],
)
def test_a_misspelt_key_is_warned_with_the_right_one(written, meant, tmp_path):
    (result,) = lint(tmp_path, {written: 100}).results
    assert (result["kind"], result["allowed"]) == ("ResourceQuota", True)
    (warning,) = result["warnings"]
    assert written in warning
    assert meant in warning.replace(written, "", 1)


def test_the_key_of_a_disabled_profile_is_warned(tmp_path):
    (result,) = lint(tmp_path, {"vgpu-memory": 100}, config={"volcano": {"enabled": False}}).results
    assert "the profile volcano is disabled" in result["warnings"][0]


def test_bytes_on_a_mib_key_are_warned(tmp_path):
    (result,) = lint(tmp_path, {"gpumem": "80Gi"}).results
    assert result["allowed"]
    assert "81920" in result["warnings"][0]


def test_a_bare_number_on_the_byte_key_is_refused(tmp_path):
    outcome = lint(tmp_path, {"gpugate.io/memory": 8000})
    (result,) = outcome.results
    assert (outcome.code, result["reason"]) == (1, "InvalidRequest")
    assert "8000Mi" in result["message"]


def test_zero_needs_no_unit(tmp_path):
    assert lint(tmp_path, {"gpugate.io/memory": 0}).results == []


def test_warn_mode_refuses_no_quota(tmp_path):
    (result,) = lint(tmp_path, {"gpugate.io/memory": 8000}, config={"mode": "warn"}).results
    assert result["allowed"]
    assert "8000Mi" in result["warnings"][0]


def test_a_refused_quota_does_not_apply(tmp_path):
    sent = [objects.quota("budget", {"gpugate.io/memory": 8000}), objects.pod("train", {"gpu": 1, "gpumem": 100})]
    assert [result["allowed"] for result in check(tmp_path, sent).results] == [False, True]
