"""A program that was written against a release keeps working.

released.txt has a line for each thing that a release has offered. At a release, add what is new by running this file
with GPUGATE_RECORD=1. No line is ever taken out.
"""

import json
import os
import re
from pathlib import Path

from support import objects
from support.binary import EXAMPLES, run
from support.control_plane import ControlPlane
from support.rendering import CHART

HERE = Path(__file__).parent
RELEASED = HERE / "released.txt"
FILES = ("--cluster", EXAMPLES / "cluster")


def fields(value, path):
    if isinstance(value, dict):
        # `object` is the user's own.
        return {
            line for key, inner in value.items() for line in fields({} if key == "object" else inner, f"{path}.{key}")
        } | {f"{path} is a mapping"}
    if isinstance(value, list):
        return {line for item in value for line in fields(item, f"{path}[]")} | {f"{path} is a list"}
    return set() if value is None else {f"{path} is {type(value).__name__}"}


def commands():
    for command in re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.MULTILINE):
        yield f"command {command}"
        for spellings in re.findall(r"^ +(-\S+)", run(command, "--help").stdout, re.MULTILINE):
            yield from (f"flag {command} {flag}" for flag in spellings.split(","))
    for meaning, arguments in {
        "admitted": (*FILES, "-f", EXAMPLES / "pods" / "2-admitted.yaml"),
        "refused": (*FILES, "-f", EXAMPLES / "pods"),
        "empty": ("-f", "-"),
        "unreadable": ("-f", HERE / "absent.yaml"),
        "misused": ("--no-such-flag",),
    }.items():
        yield f"exit code of check, {meaning}: {run('check', *arguments).code}"
    yield from fields(run("check", *FILES, "-f", EXAMPLES / "pods", "-o", "json").json(), "json check")
    yield from fields(run("usage", *FILES, "--nodes", "-o", "json").json(), "json usage")


def profiles_and_quota_keys(folder):
    listed = run("profiles", "-o", "json").json()
    yield from fields(listed, "json profiles")
    resources = {name for profile in listed["profiles"] for name in profile["resources"].values()}
    yield from (f"profile {profile['name']}" for profile in listed["profiles"])
    hard = {f"limits.{name}": 1 for name in resources} | {"gpugate.io/memory": "1Gi", "gpugate.io/cores": 1}
    cluster = objects.write_list(folder / "quota.json", [objects.quota("all", hard)])
    (quota,) = run("usage", "--cluster", cluster, "-o", "json").json()["quotas"]
    yield from (f"quota key {limit['key']} counts {limit['unit']}" for limit in quota["limits"])


def chart_values(schema, path="chart value "):
    for key, inner in schema.get("properties", {}).items():
        yield path + key
        yield from (f"{path}{key} may be {choice!r}" for choice in inner.get("enum", []))
        yield from chart_values(inner, f"{path}{key}.")


def live(plane, serve):
    plane.api.create(objects.quota("budget", {"gpumem": 100}, "default"))
    files = ("--tls-cert-file", plane.certificate_file, "--tls-private-key-file", plane.key_file)
    server = serve("--kubeconfig", plane.kubeconfig, *files)
    for version in ("v1", "v1beta1"):
        sent = objects.review(objects.pod("p", {"gpu": 1, "gpumem": 200}, namespace="default"), version=version)
        for route in ("/mutate", "/validate"):
            status, body = server.request(route, json.dumps(sent).encode())
            yield from fields(json.loads(body), f"route {route} {version} {status}")
    yield from (f"route {route} {server.get(route)[0]}" for route in ("/healthz", "/readyz", "/metrics"))
    for name, labels, _ in server.samples():
        yield f"metric {name}"
        yield from (f"metric {name} has {label}" for label in labels)
        closed_sets = ("endpoint", "result", "reason", "cause", "resource")
        yield from (f"metric {name} has {label}={labels[label]}" for label in closed_sets if labels.get(label))
    doctor = run("doctor", "--kubeconfig", plane.kubeconfig, "-o", "json")
    yield f"exit code of doctor, not installed: {doctor.code}"
    yield from fields(doctor.json(), "json doctor")


def test_all_that_was_released_is_still_offered(require_tools, serve, tmp_path):
    require_tools("etcd", "kube-apiserver", "openssl")
    schema = json.loads((CHART / "values.schema.json").read_text())
    with ControlPlane(tmp_path / "control-plane", controllers=()) as plane:
        offered = {*commands(), *profiles_and_quota_keys(tmp_path), *chart_values(schema), *live(plane, serve)}
    released = set(RELEASED.read_text().splitlines())

    assert sorted(released - offered) == []
    if os.environ.get("GPUGATE_RECORD"):
        RELEASED.write_text("".join(f"{line}\n" for line in sorted(offered)))


def test_every_released_configuration_key_is_accepted():
    outcome = run("profiles", "--config", HERE / "config.yaml")
    assert (outcome.code, outcome.stderr) == (0, "")
