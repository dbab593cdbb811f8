"""The Debian packages that a program was compiled and linked from, by the build's own records, as SPDX."""

import os
import re
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote


class Package(NamedTuple):
    name: str
    version: str
    architecture: str


def _output(*command: str | Path, check: bool = True) -> str:
    return subprocess.run(command, check=check, capture_output=True, text=True).stdout


def linked_into(build: Path, target: str) -> list[Package]:
    """Headers count too, since most of Boost is nothing else."""
    inputs = _output("ninja", "-C", build, "-t", "inputs", target).split()
    records = _output("ninja", "-C", build, "-t", "deps", *(name for name in inputs if name.endswith(".o")))
    records += (build / f"{target}.linked").read_text()
    files = {os.path.realpath(name) for name in re.findall(r"(?<!\S)/(?:usr|lib)[^\s:]*", records)}
    # dpkg knows some files by their names from before /lib moved into /usr.
    owners = _output("dpkg-query", "--search", *files, *(name.removeprefix("/usr") for name in files), check=False)
    names = set(re.findall(r"^([^\s,]+): /", owners, re.MULTILINE))
    lines = _output("dpkg-query", "--show", "--showformat=${Package} ${Version} ${Architecture}\n", *names)
    return sorted(Package(*line.split()) for line in lines.splitlines())


def _identifier(name: str) -> str:
    return "SPDXRef-" + name.replace("+", "p")


def _entry(name: str, version: str) -> dict[str, Any]:
    unknown = {"downloadLocation": "NOASSERTION", "filesAnalyzed": False}
    return {"SPDXID": _identifier(name), "name": name, "versionInfo": version, **unknown}


def _relation(subject: str, verb: str, name: str) -> dict[str, str]:
    return {"spdxElementId": _identifier(subject), "relationshipType": verb, "relatedSpdxElement": _identifier(name)}


def document(version: str, programs: dict[str, list[Package]]) -> dict[str, Any]:
    packages = [_entry(program, version) for program in programs]
    for package in sorted({package for linked in programs.values() for package in linked}):
        purl = f"pkg:deb/debian/{quote(package.name)}@{quote(package.version)}?arch={package.architecture}"
        reference = {"referenceCategory": "PACKAGE-MANAGER", "referenceType": "purl", "referenceLocator": purl}
        packages.append(_entry(package.name, package.version) | {"externalRefs": [reference]})
    return {
        "spdxVersion": "SPDX-2.3",
        "dataLicense": "CC0-1.0",
        "SPDXID": _identifier("DOCUMENT"),
        "name": f"gpugate-{version}",
        "documentNamespace": f"https://gpugate.io/spdx/{version}-{uuid.uuid4()}",
        "creationInfo": {
            "created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "creators": [f"Tool: gpugate-{version}"],
        },
        "packages": packages,
        "relationships": [
            *(_relation("DOCUMENT", "DESCRIBES", program) for program in programs),
            *(_relation(program, "DEPENDS_ON", each.name) for program, linked in programs.items() for each in linked),
        ],
    }
