"""Makes the files of a release from a finished build, with no container daemon. ./dev release runs it."""

import argparse
import hashlib
import json
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import sbom

ROOT = Path(__file__).resolve().parents[1]
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
PLUGIN = "kubectl-gpugate"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def pack(folder: Path, archive: Path) -> None:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(archive, "w:gz") if archive.suffix == ".gz" else tarfile.open(archive, "w") as tar:
        for path in sorted(folder.iterdir()):
            tar.add(path, path.name, filter=anonymous)


def image_settings() -> list[str]:
    """The Dockerfile's last stage as umoci's flags, so that both ways give one image."""
    names = {"ENV": "env", "USER": "user", "EXPOSE": "exposedports", "ENTRYPOINT": "entrypoint", "CMD": "cmd"}
    last_stage = (ROOT / "Dockerfile").read_text().rpartition("FROM ")[2]
    return [
        f"--config.{names[instruction]}={word}"
        for instruction, text in re.findall(rf"^({'|'.join(names)}) (.*)$", last_stage, re.MULTILINE)
        for word in (json.loads(text) if text.startswith("[") else text.split())
    ]


def make_image(binary: Path, version: str, scratch: Path, archive: Path) -> None:
    files, layout = scratch / "files", scratch / "layout"
    image = f"--image={layout}:{version}"
    run(ROOT / "scripts" / "gather-image.sh", binary, files)
    run("umoci", "init", f"--layout={layout}")
    run("umoci", "new", image)
    run("umoci", "insert", "--rootless", image, files, "/")
    run("umoci", "config", image, *image_settings(), f"--config.label=org.opencontainers.image.version={version}")
    run("umoci", "gc", f"--layout={layout}")
    pack(layout, archive)


def make_plugin(binary: Path, packages: list[sbom.Package], scratch: Path, archive: Path) -> None:
    folder = scratch / "plugin"
    (folder / "licences").mkdir(parents=True)
    run("install", "--strip", binary, folder / PLUGIN)
    for package in packages:
        if (licence := Path("/usr/share/doc", package.name, "copyright")).is_file():
            shutil.copyfile(licence, folder / "licences" / package.name)
    pack(folder, archive)


def krew_manifest(version: str, archive: Path, url: str) -> str:
    return f"""\
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: gpugate
spec:
  version: v{version}
  shortDescription: Check pods and usage against GPU quotas
  description: Judges manifests as the gpugate webhook would, shows GPU usage, and checks an installation.
  platforms:
    - selector:
        matchLabels: {{os: linux, arch: {ARCHITECTURE}}}
      uri: {json.dumps(f"{url.rstrip('/')}/{archive.name}" if url else archive.name)}
      sha256: "{sha256(archive)}"
      bin: {PLUGIN}
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev release", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--output", type=Path, help="the folder to fill; default: build/dist")
    parser.add_argument("--url", default="", help="where the files will be published, for the Krew manifest")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    run("cmake", "--build", build, "--target", "gpugate", "static-plugin")
    version = run(build / "gpugate", "--version").split()[1]
    output = arguments.output or build / "dist"
    output.mkdir(parents=True, exist_ok=True)

    image = output / f"gpugate-{version}-linux-{ARCHITECTURE}.oci.tar"
    plugin = output / f"{PLUGIN}-{version}-linux-{ARCHITECTURE}.tar.gz"
    chart, krew, spdx = (
        output / name for name in (f"gpugate-{version}.tgz", "gpugate.yaml", f"gpugate-{version}.spdx.json")
    )
    linked = {"gpugate": sbom.linked_into(build, "gpugate"), PLUGIN: sbom.linked_into(build, "static-plugin")}
    with tempfile.TemporaryDirectory() as scratch:
        make_image(build / "gpugate", version, Path(scratch), image)
        make_plugin(build / "static-plugin", linked[PLUGIN], Path(scratch), plugin)
    run("helm", "package", ROOT / "charts" / "gpugate", f"--app-version={version}", f"--destination={output}")
    krew.write_text(krew_manifest(version, plugin, arguments.url))
    spdx.write_text(json.dumps(sbom.document(version, linked), indent=1) + "\n")
    sums = "".join(f"{sha256(path)}  {path.name}\n" for path in (image, plugin, chart, krew, spdx))
    (output / "SHA256SUMS").write_text(sums)
    print(f"In {output}:\n{sums}", end="")


if __name__ == "__main__":
    main()
