"""Schemaless stand-ins for the schedulers' CustomResourceDefinitions."""

from collections.abc import Iterator
from contextlib import contextmanager

from support.api import Api, Json, becomes, collection_path, eventually, path_of

VOLCANO_QUEUE = ("scheduling.volcano.sh/v1beta1", "Queue")
KAI_QUEUE = ("scheduling.run.ai/v2", "Queue")
GPU_BUDGET = ("gpugate.io/v1alpha1", "GPUBudget")
VOLCANO_JOB = ("batch.volcano.sh/v1alpha1", "Job")


def _definition(api_version: str, kind: str) -> Json:
    group, version = api_version.split("/")
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Cluster" if kind == "Queue" else "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


@contextmanager
def installed(api: Api, *types: tuple[str, str]) -> Iterator[None]:
    definitions = [api.create(_definition(*each)) for each in types]
    try:
        eventually(lambda: all(api.request("GET", collection_path(*each)).ok for each in types), "the new types")
        yield
    finally:
        for definition in definitions:
            api.delete(path_of(definition))
        becomes(lambda: [each for each in definitions if api.find(path_of(each))], [])
