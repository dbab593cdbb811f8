"""The AdmissionReviews that the benchmark sends."""

from typing import Any

from support import large_cluster, lifelike
from support.objects import Amounts, Object

# The load puts a number of the same width in place of each: one that never repeats, and one that names the pod.
SERIAL = "SERIALNUMBER"
NAME = "PODNUM"
REQUEST_UID_PREFIX = "7c1e52d0-94ab-4f36-b1d8-"
POD_NAME_PREFIX = "summarizer-"

MIB = {"gpu": 2, "gpumem": 3000, "gpucores": 25}
PERCENTAGE = {"gpu": 2, "gpumem-percentage": 20, "gpucores": 25}
NOT_SOME_CARDS = {"nvidia.com/nouse-gpuuuid": ",".join(large_cluster.card_id(node, 0) for node in range(3))}
ONE_POOL = {"kubernetes.io/os": "linux", large_cluster.POOL_LABEL: large_cluster.pool_name(1)}


def new_pod(namespace: str, limits: Amounts, annotations: Amounts | None = None, **spec: Any) -> Object:
    manifest = lifelike.manifest(POD_NAME_PREFIX + NAME, namespace, limits, **spec)
    if annotations:
        manifest["metadata"]["annotations"] = annotations
    return lifelike.created(manifest, f"e3b90a44-27c5-4d81-8f6e-{SERIAL}")


def review_of(pod: Object, dry_run: bool = False) -> Object:
    """About 7 KB as JSON, with the fields in the API server's order."""
    kind = {"group": "", "version": "v1", "kind": "Pod"}
    resource = {"group": "", "version": "v1", "resource": "pods"}
    namespace = pod["metadata"]["namespace"]
    request = {
        "uid": REQUEST_UID_PREFIX + SERIAL,
        "kind": kind,
        "resource": resource,
        "requestKind": kind,
        "requestResource": resource,
        "name": pod["metadata"]["name"],
        "namespace": namespace,
        "operation": "CREATE",
        "userInfo": {
            "username": f"system:serviceaccount:{namespace}:pipeline-runner",
            "groups": ["system:serviceaccounts", f"system:serviceaccounts:{namespace}", "system:authenticated"],
        },
        "object": pod,
        "oldObject": None,
        "dryRun": dry_run,
        "options": {"kind": "CreateOptions", "apiVersion": "meta.k8s.io/v1"},
    }
    return {"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1", "request": request}


def numbered(template: bytes, serial: int, name: int) -> bytes:
    return template.replace(SERIAL.encode(), b"%012d" % serial).replace(NAME.encode(), b"%06d" % name)
