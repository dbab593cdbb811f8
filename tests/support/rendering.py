"""Renders the chart with `helm template`, which needs no cluster."""

import json
import re
import subprocess
import tempfile

import yaml

from support.binary import ROOT
from support.control_plane import find_tool, isolated_environment
from support.objects import Object

CHART = ROOT / "charts" / "gpugate"


class HelmError(Exception):
    pass


def helm(*arguments: str, values: Object | None = None) -> str:
    """Runs a helm command whose last argument is the chart."""
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            [find_tool("helm"), *arguments, CHART, "--values", "-"],
            input=json.dumps(values or {}),
            env=isolated_environment(HOME=home),
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
    if done.returncode != 0:
        raise HelmError(done.stdout + done.stderr)
    return done.stdout


class Rendered:
    """The objects of one release. Index it by kind, or by kind and name."""

    def __init__(self, values: Object | None = None, release: str = "gpugate", namespace: str = "gate") -> None:
        self.text = helm("template", "--namespace", namespace, release, values=values)
        rendered = [each for each in yaml.safe_load_all(self.text) if each]
        self.hooks = [each for each in rendered if "helm.sh/hook" in each["metadata"].get("annotations", {})]
        self.objects = [each for each in rendered if each not in self.hooks]

    def __getitem__(self, key: str | tuple[str, str]) -> Object:
        (found,) = (each for each in self.objects if key in (each["kind"], (each["kind"], each["metadata"]["name"])))
        return found

    @property
    def kinds(self) -> set[str]:
        return {each["kind"] for each in self.objects}

    @property
    def pod(self) -> Object:
        return self["Deployment"]["spec"]["template"]

    @property
    def container(self) -> Object:
        return self.pod["spec"]["containers"][0]

    @property
    def configurations(self) -> dict[str, Object]:
        return {"mutate": self["MutatingWebhookConfiguration"], "validate": self["ValidatingWebhookConfiguration"]}

    @property
    def entries(self) -> dict[str, Object]:
        """Every webhook entry, under a name such as `validate/pods`."""
        return {
            f"{phase}/{entry['name'].removesuffix('.gpugate.io')}": entry
            for phase, configuration in self.configurations.items()
            for entry in configuration["webhooks"]
        }

    def names_in(self, entry: str, condition: str) -> set[str]:
        """The strings in the lists of one match condition."""
        (text,) = (each["expression"] for each in self.entries[entry]["matchConditions"] if each["name"] == condition)
        return {name for listed in re.findall(r'\[".*?"\]', text) for name in json.loads(listed)}
