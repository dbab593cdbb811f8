"""The files of the Dockerfile's final stage, run as its user in a chroot that holds nothing else."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from support.binary import EXAMPLES, ROOT, gpugate_path
from support.objects import pod


def instruction(name):
    (argument,) = re.findall(rf"^{name} (.*)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    return argument


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    root = tmp_path_factory.mktemp("image") / "root"
    subprocess.run([ROOT / "scripts" / "gather-image.sh", gpugate_path(), root], check=True, timeout=120)
    # Stands in for a mounted volume.
    shutil.copytree(EXAMPLES, root / "data")
    subprocess.run(["chmod", "-R", "a+rX", root / "data"], check=True)
    return root


@pytest.fixture(scope="module")
def entrypoint(image):
    """The command that does a container runtime's part."""
    user, group = instruction("USER").split(":")
    if os.geteuid() == 0:
        enter = ["chroot", f"--userspec={user}:{group}", f"--groups={group}"]
    else:
        enter = ["unshare", f"--map-user={user}", f"--map-group={group}", "--root"]
    enter[0] = shutil.which(enter[0]) or pytest.skip(f"THE IMAGE WAS NOT TESTED: {enter[0]} is not on PATH")
    probe = subprocess.run([*enter, "/", "true"], capture_output=True, text=True, check=False)
    if probe.returncode != 0:
        pytest.skip(f"THE IMAGE WAS NOT TESTED: it needs root or a user namespace ({probe.stderr.strip()})")
    return [*enter, str(image), *json.loads(instruction("ENTRYPOINT"))]


def test_its_user_is_the_charts_and_is_not_root(image):
    user, group = instruction("USER").split(":")
    assert int(user) > 0
    assert f":{user}:{group}:" in (image / "etc" / "passwd").read_text()
    assert f"runAsUser: {user}\n" in (ROOT / "charts" / "gpugate" / "values.yaml").read_text()


def test_it_has_one_program(image):
    programs = [path.relative_to(image).as_posix() for path in image.rglob("*") if path.parent.name.endswith("bin")]
    assert programs == ["usr/local/bin/gpugate"]


def test_it_checks_files(entrypoint):
    command = [*entrypoint, "check", "--cluster", "/data/cluster", "-f", "/data/pods", "-o", "json"]
    done = subprocess.run(command, env={}, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 1, done.stderr
    assert [result["reason"] for result in json.loads(done.stdout)["results"]] == [None, None, "QuotaExceeded"]


def test_it_serves_over_tls(entrypoint, serve):
    # The path of the host's binary follows the launcher, where the shell takes it for $0.
    server = serve("--cluster", "/data/cluster", launcher=("sh", "-c", f'exec {shlex.join(entrypoint)} "$@"'))
    assert server.admit(pod("small", {"gpumem": 100}))["allowed"]
    assert "exceeded quota" in server.admit(pod("large", {"gpumem": 15000}))["status"]["message"]
