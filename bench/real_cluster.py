"""Puts generated objects into a real API server."""

import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from support.api import Api
from support.large_cluster import Entry
from support.objects import Object

from bench.report import require

OWN_NAMESPACE = "gpugate"
_WRITERS = 16


def create_entries(api: Api, entries: Iterable[Entry]) -> None:
    """Namespaces are made as they come, so each must come before what is in it."""
    others = []
    for entry in entries:
        if entry.kind == "Namespace":
            api.create_namespace(entry.name)
        else:
            others.append(entry)
    with ThreadPoolExecutor(_WRITERS) as pool:
        for failure in pool.map(lambda entry: api.try_create(_as_new(entry)).message, others):
            require(not failure, f"the API server refused a generated object: {failure}")


def _as_new(entry: Entry) -> Object:
    document: Object = json.loads(entry.render())
    for assigned in ("uid", "resourceVersion", "managedFields"):
        document["metadata"].pop(assigned, None)
    return document
