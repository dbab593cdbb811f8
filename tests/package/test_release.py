"""The files of ./dev release, each used as its user would. Programs run in a chroot that holds nothing else."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile

import pytest
import yaml
from support.binary import EXAMPLES, ROOT, gpugate_path, run, version
from support.objects import pod

CHECK = ("check", "--cluster", "/data/cluster", "-f", "/data/pods", "-o", "json")


@pytest.fixture(scope="module")
def release(require_tools, tmp_path_factory):
    require_tools("umoci", "helm")
    folder = tmp_path_factory.mktemp("release")
    flags = ["--build", gpugate_path().parent, "--output", folder, "--url", "https://example.com/files/"]
    subprocess.run([sys.executable, ROOT / "scripts" / "release.py", *flags], check=True, timeout=600)
    return folder


def unpack(release, pattern, folder):
    (archive,) = release.glob(pattern)
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder


def entering(root, user):
    """The command that does a container runtime's part. The examples stand for a mounted volume."""
    shutil.copytree(EXAMPLES, root / "data", dirs_exist_ok=True)
    subprocess.run(["chmod", "-R", "a+rX", root / "data"], check=True)
    uid, gid = user.split(":")
    if os.geteuid() == 0:
        enter = ["chroot", f"--userspec={user}", f"--groups={gid}"]
    else:
        enter = ["unshare", f"--map-user={uid}", f"--map-group={gid}", "--root"]
    enter[0] = shutil.which(enter[0]) or pytest.skip(f"THE RELEASE WAS NOT RUN: {enter[0]} is not on PATH")
    probe = subprocess.run([*enter, "/", "true"], capture_output=True, text=True, check=False)
    if probe.returncode != 0:
        pytest.skip(f"THE RELEASE WAS NOT RUN: it needs root or a user namespace ({probe.stderr.strip()})")
    return [*enter, str(root)]


def reasons(command):
    done = subprocess.run([*command, *CHECK], env={}, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 1, done.stderr
    return [result["reason"] for result in json.loads(done.stdout)["results"]]


@pytest.fixture(scope="module")
def bundle(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    layout = unpack(release, "*.oci.tar", folder / "layout")
    subprocess.run(["umoci", "unpack", "--rootless", f"--image={layout}:{version()}", folder / "bundle"], check=True)
    return folder / "bundle"


@pytest.fixture(scope="module")
def settings(bundle):
    """The image's own configuration."""
    layout = bundle.parent / "layout"

    def blob(descriptor):
        return json.loads((layout / "blobs" / descriptor["digest"].replace(":", "/")).read_text())

    (manifest,) = json.loads((layout / "index.json").read_text())["manifests"]
    return blob(blob(manifest)["config"])["config"]


def test_the_image_has_one_program_and_a_user_that_is_not_root(bundle, settings):
    root = bundle / "rootfs"
    programs = [f"/{path.relative_to(root)}" for path in root.rglob("*") if path.parent.name.endswith("bin")]
    assert programs == settings["Entrypoint"]
    assert (settings["User"], settings["Cmd"]) == ("65532:65532", ["serve"])


@pytest.mark.parametrize("user", [None, "1000680000:0"], ids=["its own user", "one that OpenShift might assign"])
def test_the_image_checks_and_serves(bundle, settings, serve, user):
    entrypoint = [*entering(bundle / "rootfs", user or settings["User"]), *settings["Entrypoint"]]
    assert reasons(entrypoint) == [None, None, "QuotaExceeded"]

    # The path of the host's binary follows the launcher, where the shell takes it for $0.
    server = serve("--cluster", "/data/cluster", launcher=("sh", "-c", f'exec {shlex.join(entrypoint)} "$@"'))
    assert server.admit(pod("small", {"gpumem": 100}))["allowed"]
    assert "exceeded quota" in server.admit(pod("large", {"gpumem": 15000}))["status"]["message"]


def test_the_plugin_needs_no_other_file(release, tmp_path):
    root = unpack(release, "kubectl-gpugate-*.tar.gz", tmp_path / "root")
    root.chmod(0o755)

    assert reasons([*entering(root, "1000:1000"), "/kubectl-gpugate"]) == [None, None, "QuotaExceeded"]


def test_the_krew_manifest_describes_the_plugin(release):
    (platform,) = yaml.safe_load((release / "gpugate.yaml").read_text())["spec"]["platforms"]
    name = platform["uri"].removeprefix("https://example.com/files/")

    assert f"{platform['sha256']}  {name}\n" in (release / "SHA256SUMS").read_text()
    with tarfile.open(release / name) as tar:
        assert tar.getmember(platform["bin"]).mode == 0o755


def test_every_file_has_its_checksum(release):
    checked = subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=release, capture_output=True, text=True, check=True)

    assert checked.stdout.count(": OK") == len(list(release.iterdir())) - 1 == 5


def test_the_spdx_document_lists_shared_static_and_header_libraries(release):
    document = json.loads((release / f"gpugate-{version()}.spdx.json").read_text())
    names = {package["SPDXID"]: package["name"] for package in document["packages"]}
    pairs = {
        (names.get(each["spdxElementId"]), names[each["relatedSpdxElement"]]) for each in document["relationships"]
    }

    assert {("gpugate", "libssl3"), ("kubectl-gpugate", "libssl-dev"), ("kubectl-gpugate", "libfmt-dev")} <= pairs
    assert not {("kubectl-gpugate", "libssl3"), ("gpugate", "catch2")} & pairs


def test_there_is_one_version(release, tmp_path):
    chart = yaml.safe_load((unpack(release, "*.tgz", tmp_path) / "gpugate" / "Chart.yaml").read_text())
    krew = yaml.safe_load((release / "gpugate.yaml").read_text())

    assert {chart["version"], chart["appVersion"], krew["spec"]["version"][1:], run("version").stdout.split()[1]} == {
        version()
    }
