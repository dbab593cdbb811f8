"""HAMi's scheduler: its extender and webhook, a kube-scheduler that calls it, and the default one beside that."""

import base64
import urllib.request
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random

from support import fleets
from support.api import Json, eventually
from support.control_plane import ControlPlane, find_tool, free_port
from support.fleets import DEFAULT, HAMI, Machine
from support.peers.peer import Peer, Record, installed, read_record, whole_devices

NVIDIA = {
    "resourceCountName": fleets.GPU,
    "resourceMemoryName": "nvidia.com/gpumem",
    "resourceMemoryPercentageName": "nvidia.com/gpumem-percentage",
    "resourceCoreName": "nvidia.com/gpucores",
}
RECORDS = (
    "hami.io/vgpu-devices-allocated",
    "hami.io/Ascend310P-devices-allocated",
    "hami.io/Ascend910C-devices-allocated",
)


def _chip(word: str, mib: int, templates: Sequence[int], **more: object) -> Json:
    resource = f"huawei.com/{word}"
    names = {"commonWord": word, "resourceName": resource, "resourceMemoryName": f"{resource}-memory"}
    sizes = [{"name": f"part-{size}", "memory": size} for size in templates]
    return names | {"memoryAllocatable": mib, "memoryCapacity": mib, "templates": sizes} | more


CHIPS = [
    _chip("Ascend310P", fleets.NPU_MIB, [3072, 6144, 12288]),
    _chip("Ascend910C", 65536, [16384, 32768], superPod=True),
]


class Hami(Peer):
    scheduler = HAMI
    kinds = (fleets.hami, fleets.hami, fleets.hami, fleets.hami_mig, fleets.stock, fleets.replicated, fleets.ascend)

    def __init__(self, plane: ControlPlane, webhook: str | None) -> None:
        """Mutating webhooks run in the order of their configurations' names."""
        super().__init__(plane)
        self._webhook = webhook
        self._address = f"127.0.0.1:{free_port()}"
        self._metrics = f"127.0.0.1:{free_port()}"

    def start(self) -> None:
        devices = {"nvidia": NVIDIA | {"defaultGPUNum": 1, "memoryFactor": 1}, "vnpus": {"configs": CHIPS}}
        self.spawn(
            "hami",
            installed("hami/scheduler"),
            f"--http_bind={self._address}",
            f"--metrics-bind-address={self._metrics}",
            f"--cert_file={self.plane.certificate_file}",
            f"--key_file={self.plane.key_file}",
            f"--scheduler-name={HAMI}",
            f"--device-config-file={self.write('devices.yaml', devices)}",
            "--enable-ascend=true",
            "--kube-qps=200",
            "--kube-burst=400",
        )
        names = [*NVIDIA.values(), *(chip[key] for chip in CHIPS for key in ("resourceName", "resourceMemoryName"))]
        extender = {
            "urlPrefix": f"https://{self._address}",
            "enableHTTPS": True,
            "tlsConfig": {"caFile": str(self.plane.ca_file)},
            "filterVerb": "filter",
            "bindVerb": "bind",
            "nodeCacheCapable": True,
            "managedResources": [{"name": name, "ignoredByScheduler": True} for name in names],
        }
        self._start_kube_scheduler(HAMI, [extender])
        self._start_kube_scheduler(DEFAULT, [])
        if self._webhook:
            self._register_webhook(self._webhook)

    def _start_kube_scheduler(self, name: str, extenders: list[Json]) -> None:
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.plane.kubeconfig)},
            "leaderElection": {"leaderElect": False},
            "profiles": [{"schedulerName": name}],
            "extenders": extenders,
        }
        self.spawn(
            name, find_tool("kube-scheduler"), f"--config={self.write(f'{name}.yaml', config)}", "--secure-port=0"
        )

    def _register_webhook(self, name: str) -> None:
        bundle = base64.b64encode(self.plane.ca_file.read_bytes()).decode()
        entry = {
            "name": "vgpu.hami.io",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": f"https://{self._address}/webhook", "caBundle": bundle},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
        }
        kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
        self.api.create(kind | {"metadata": {"name": name}, "webhooks": [entry]})

    def await_fleet(self, fleet: Sequence[Machine]) -> None:
        def lists_every_card() -> bool:
            self.assert_running()
            with (
                suppress(OSError),
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    f"http://{self._metrics}/metrics", timeout=10
                ) as answer,
            ):
                text = answer.read().decode()
                return all(f'"{machine.name}-0"' in text for machine in fleet if machine.scheduler)
            return False

        eventually(lists_every_card, "HAMi to read the registers", timeout=60, interval=0.2)

    def random_pod(self, name: str, random: Random) -> Json:
        pod = random.choice([fleets.hami_pod] * 4 + [fleets.whole_pod, fleets.npu_pod])(name, random)
        containers = pod["spec"]["containers"]
        if "nvidia.com/gpumem" in containers[0]["resources"]["limits"] and random.random() < 0.3:
            containers.append(fleets.hami_pod(name, random)["spec"]["containers"][0] | {"name": "second"})
        return pod

    def play_the_node(self, pod: Json) -> None:
        """The device plugin frees the node once it has started the pod."""
        if node := pod["spec"].get("nodeName"):
            self.api.patch(f"/api/v1/nodes/{node}", {"metadata": {"annotations": {"hami.io/mutex.lock": None}}})

    def record_of(self, pod: Json, machine: Machine) -> Record:
        if pod["spec"]["schedulerName"] != HAMI:
            return whole_devices(pod, machine)
        return read_record("".join(pod["metadata"]["annotations"].get(key, "") for key in RECORDS))

    def is_free_to_choose(self, pod: Json, forecast: Machine, chosen: Machine, held: dict[str, list[Record]]) -> bool:
        def load(machine: Machine) -> Fraction:
            each = (7 if machine.cut_on_demand else 10, machine.mib, 100)
            return sum(
                (Fraction(record[i], each[i] * machine.devices) for record in held[machine.name] for i in range(3)),
                Fraction(),
            )

        return pod["spec"]["schedulerName"] != HAMI or load(forecast) == load(chosen)
