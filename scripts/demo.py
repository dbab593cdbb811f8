"""Serves examples/cluster over TLS, and sends it three pods as an API server would: /mutate, then /validate.

Run it through ./dev demo, which puts the tests' helpers on the path.
"""

import json
import os
import ssl
import sys
import tempfile
from pathlib import Path

import yaml
from support.binary import EXAMPLES, ROOT
from support.control_plane import make_certificate
from support.objects import Object, containers_of, review
from support.server import HOST, Server, apply_patch, patch_of

# Every GPU pod gains a scheduler and a note of its charge. Here "patched" means that its limits changed too.
EXPECTED = {"1-percentage.yaml": "patched", "2-admitted.yaml": "admitted", "3-over-quota.yaml": "refused"}
BOLD, DIM, RED, GREEN, YELLOW = 1, 2, 31, 32, 33


def paint(text: str, colour: int) -> str:
    return f"\033[{colour}m{text}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def show(label: str, lines: list[str], colour: int = DIM) -> None:
    for index, line in enumerate(lines):
        print(f"  {paint(f'{label:9}', colour) if index == 0 else ' ' * 9} {line}")


def limits_of(pod: Object) -> list[Object]:
    return [container["resources"]["limits"] for container in containers_of(pod)]


def read_pod(path: Path) -> Object:
    pod = yaml.safe_load(path.read_text())
    # The API server sends quantities as strings.
    for limits in limits_of(pod):
        limits.update({name: str(amount) for name, amount in limits.items()})
    return pod


def pairs(entries: Object) -> str:
    return ", ".join(f"{key}: {value}" for key, value in entries.items())


def describe(operation: Object) -> str:
    value = f" {json.dumps(operation['value'])}" if "value" in operation else ""
    return f"{operation['op']} {operation['path']}{value}"


def send(server: Server, path: Path) -> str:
    """Prints what happens to one pod, and returns the outcome."""
    pod = read_pod(path)
    print(f"\n{paint(pod['metadata']['name'], BOLD)}  {paint(str(path.relative_to(ROOT)), DIM)}")
    show("limits", [pairs(limits) for limits in limits_of(pod)])
    show("annotated", [f"{key}: {value}" for key, value in pod["metadata"].get("annotations", {}).items()])

    sent = review(pod)
    mutation = server.post("/mutate", sent)
    patch = patch_of(mutation)
    show("patch", [describe(operation) for operation in patch])
    patched = apply_patch(sent["request"]["object"], patch)

    verdict = server.validate(patched) if mutation["allowed"] else mutation
    show("warning", list(dict.fromkeys(mutation.get("warnings", []) + verdict.get("warnings", []))), YELLOW)
    if not verdict["allowed"]:
        show("refused", verdict["status"]["message"].splitlines(), RED)
        return "refused"
    show("admitted", [patched["metadata"]["annotations"]["gpugate.io/charge"]], GREEN)
    return "admitted" if limits_of(patched) == limits_of(pod) else "patched"


def main() -> None:
    quota = yaml.safe_load((EXAMPLES / "cluster" / "quota.yaml").read_text())
    with tempfile.TemporaryDirectory() as folder:
        authority = Path(folder, "ca")
        trusted, _ = make_certificate(authority, "/CN=demo-ca")
        certificate, key = make_certificate(Path(folder, "tls"), "/CN=demo", authority, [f"subjectAltName=IP:{HOST}"])
        flags = ["--cluster", EXAMPLES / "cluster", "--tls-cert-file", certificate, "--tls-private-key-file", key]
        with Server(*flags, tls=ssl.create_default_context(cafile=trusted)) as server:
            print(f"\ngpugate serves examples/cluster at https://{HOST}:{server.port}, with a throw-away certificate.")
            print(f"The quota of {quota['metadata']['namespace']} is {pairs(quota['spec']['hard'])}.")
            outcomes = {name: send(server, EXAMPLES / "pods" / name) for name in EXPECTED}
    if outcomes != EXPECTED:
        sys.exit(f"\nThe demo failed. Expected {pairs(EXPECTED)}; got {pairs(outcomes)}.")
    print("\nThe same without a server: build/gpugate check --cluster examples/cluster -f examples/pods")


if __name__ == "__main__":
    main()
