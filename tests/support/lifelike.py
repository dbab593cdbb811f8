"""Pods and nodes with the bulk that real ones have: defaults, managedFields, status and image lists.

objects.py builds the least that a rule needs. What reading costs, in time and memory, depends on the rest.
"""

import json
from collections.abc import Mapping
from typing import Any

from support.objects import Amounts, Object, amounts

CREATED = "2026-03-02T09:15:00Z"
_TOKEN_MOUNT = {"name": "api-access", "readOnly": True, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}
_SETTINGS = {
    "MODEL_PATH": "/weights/summarizer-8b/current",
    "MAX_BATCH_TOKENS": "16384",
    "CACHE_DIR": "/scratch/cache",
    "LOG_FORMAT": "json",
    "OTEL_SERVICE_NAME": "summarizer",
    "OTEL_EXPORTER_OTLP_ENDPOINT": "http://collector.monitoring.svc:4317",
    "OTEL_RESOURCE_ATTRIBUTES": "deployment.environment=production",
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_OFFLINE": "1",
    "OMP_NUM_THREADS": "6",
    "NCCL_DEBUG": "WARN",
    "NCCL_SOCKET_IFNAME": "eth0",
    "PYTHONUNBUFFERED": "1",
    "PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True",
    "TENSOR_PARALLEL_SIZE": "2",
    "MAX_SEQUENCE_LENGTH": "8192",
    "KV_CACHE_DTYPE": "fp8",
    "REQUEST_TIMEOUT_SECONDS": "120",
    "WARM_UP_PROMPTS": "/weights/summarizer-8b/warm-up.jsonl",
}


def encode(document: object) -> bytes:
    """JSON as the API server writes it, with no spaces."""
    return json.dumps(document, separators=(",", ":")).encode()


def _field_set(value: Any) -> Object:
    if isinstance(value, dict):
        return {".": {}} | {f"f:{key}": _field_set(inner) for key, inner in value.items()}
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        keys = ((key, item) for item in value for key in ("name", "type") if key in item)
        return {f"k:{encode({key: item[key]}).decode()}": _field_set(item) for key, item in keys}
    return {}


def _managed_fields(manager: str, owned: Object) -> Object:
    entry = {"manager": manager, "operation": "Update", "apiVersion": "v1", "time": CREATED, "fieldsType": "FieldsV1"}
    return entry | {"fieldsV1": _field_set(owned)}


def _container(name: str, limits: Amounts, **fields: Any) -> Object:
    return {
        "name": name,
        "image": f"registry.example/ml/{name}:2.11.0",
        **fields,
        "resources": {"limits": amounts(limits), "requests": amounts(limits)},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
        "imagePullPolicy": "IfNotPresent",
    }


def manifest(name: str, namespace: str, gpu_limits: Amounts | None, **spec: Any) -> Object:
    """A pod as a client sends it: a model server and its gateway, or with no `gpu_limits` the gateway alone."""
    gateway = _container(
        "gateway",
        {"cpu": "250m", "memory": "256Mi"},
        args=["--upstream=127.0.0.1:9000", "--listen=:8080"],
        ports=[{"name": "http", "containerPort": 8080, "protocol": "TCP"}],
        volumeMounts=[_TOKEN_MOUNT],
    )
    server = _container(
        "summarizer",
        {"cpu": 6, "memory": "24Gi", **(gpu_limits or {})},
        command=["python3", "-m", "summarizer.serve", "--port=9000"],
        env=[{"name": key, "value": value} for key, value in _SETTINGS.items()],
        volumeMounts=[{"name": "weights", "readOnly": True, "mountPath": "/weights"}, _TOKEN_MOUNT],
        readinessProbe={"httpGet": {"path": "/ready", "port": 9000, "scheme": "HTTP"}, "periodSeconds": 10},
    )
    token = {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}}
    labels = {"app.kubernetes.io/name": "summarizer", "pod-template-hash": "58c4b7d9f6"}
    return {
        "kind": "Pod",
        "apiVersion": "v1",
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
        "spec": {
            "volumes": [
                {"name": "weights", "persistentVolumeClaim": {"claimName": "weights"}},
                {"name": "api-access", "projected": {"sources": [token], "defaultMode": 420}},
            ],
            "containers": [server, gateway] if gpu_limits else [gateway],
            "restartPolicy": "Always",
            "terminationGracePeriodSeconds": 30,
            "dnsPolicy": "ClusterFirst",
            "serviceAccountName": "default",
            "securityContext": {},
            "schedulerName": "default-scheduler",
            "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}],
            "priority": 0,
            "enableServiceLinks": True,
            "preemptionPolicy": "PreemptLowerPriority",
            **spec,
        },
    }


def created(pod: Object, uid: str) -> Object:
    """The manifest with what the API server adds before it calls a validating webhook."""
    owned = {"metadata": {"labels": pod["metadata"]["labels"]}, "spec": pod["spec"]}
    added = {"uid": uid, "creationTimestamp": CREATED, "managedFields": [_managed_fields("pipeline-runner", owned)]}
    return pod | {"metadata": pod["metadata"] | added, "status": {"phase": "Pending", "qosClass": "Guaranteed"}}


def running(pod: Object, annotations: Mapping[str, str]) -> Object:
    """A created pod once its scheduler and its kubelet have written to it."""
    conditions = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
    status = {
        "phase": "Running",
        "conditions": [{"type": each, "status": "True", "lastTransitionTime": CREATED} for each in conditions],
        "hostIP": "10.12.0.7",
        "podIP": "10.200.3.41",
        "startTime": CREATED,
        "containerStatuses": [
            {
                "name": each["name"],
                "state": {"running": {"startedAt": CREATED}},
                "ready": True,
                "restartCount": 0,
                "image": each["image"],
                "imageID": f"{each['image']}@sha256:{'5e' * 32}",
                "containerID": f"containerd://{'c7' * 32}",
            }
            for each in pod["spec"]["containers"]
        ],
        "qosClass": "Guaranteed",
    }
    managers = [*pod["metadata"]["managedFields"], _managed_fields("kubelet", {"status": status})]
    added = {"annotations": dict(annotations), "managedFields": managers}
    return pod | {"metadata": pod["metadata"] | added, "status": status}


def reporting(node: Object, heartbeat: str) -> Object:
    """The node with what its kubelet and HAMi's scheduler rewrite on a timer."""
    conditions = {"MemoryPressure": "False", "DiskPressure": "False", "PIDPressure": "False", "Ready": "True"}
    status = node["status"] | {
        "conditions": [
            {"type": kind, "status": state, "lastHeartbeatTime": heartbeat, "lastTransitionTime": CREATED}
            for kind, state in conditions.items()
        ],
        "addresses": [{"type": "Hostname", "address": node["metadata"]["name"]}],
        "nodeInfo": {"kubeletVersion": "v1.34.3", "operatingSystem": "linux", "architecture": "amd64"},
        "images": [
            {"names": [f"registry.example/ml/image-{index}@sha256:{'9a' * 32}"], "sizeBytes": 1_500_000_000}
            for index in range(30)
        ],
    }
    handshake = {"hami.io/node-handshake": f"Requesting_{heartbeat.replace('T', ' ').rstrip('Z')}"}
    added = {
        "annotations": node["metadata"]["annotations"] | handshake,
        "managedFields": [_managed_fields("kubelet", {"status": status})],
    }
    return node | {"metadata": node["metadata"] | added, "status": status}
