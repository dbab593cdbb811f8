"""What `cmake --install` and CPack deliver runs outside the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.binary import EXAMPLES, ROOT, run

BUILD = Path(os.environ.get("GPUGATE_BUILD_DIR") or ROOT / "build")


def install(folder):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "prefix"], check=True, timeout=120)
    return folder / "prefix"


def unpack_archive(folder):
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder], check=True, timeout=120)
    (archive,) = folder.glob("gpugate-*.tar.gz")
    subprocess.run(["tar", "-xzf", archive, "-C", folder], check=True, timeout=120)
    return folder / archive.name.removesuffix(".tar.gz")


@pytest.mark.parametrize("deliver", [install, unpack_archive])
def test_the_delivered_binary_stands_alone(deliver, tmp_path, monkeypatch):
    binaries = deliver(tmp_path) / "bin"
    assert sorted(path.name for path in binaries.iterdir()) == ["gpugate", "kubectl-gpugate"]
    assert (binaries / "kubectl-gpugate").readlink() == Path("gpugate")

    elsewhere = shutil.copytree(EXAMPLES, tmp_path / "elsewhere")
    for name in ("gpugate", "kubectl-gpugate"):
        monkeypatch.setenv("GPUGATE", str(binaries / name))
        outcome = run("check", "--cluster", "cluster", "-f", "pods", "-o", "json", cwd=elsewhere)
        assert outcome.code == 1, outcome.stderr
        assert [result["reason"] for result in outcome.results] == [None, None, "QuotaExceeded"]
