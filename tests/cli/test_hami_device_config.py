"""--hami-device-config reads HAMi's device-config.yaml as it is."""

import json

import pytest
from support import objects
from support.binary import run

DEVICE_CONFIG = """\
nvidia:
  resourceCountName: example.com/gpu
  resourceMemoryName: example.com/gpumem
  resourceMemoryPercentageName: example.com/gpumem-percentage
  resourceCoreName: example.com/gpucores
  resourcePriorityName: example.com/priority
  overwriteEnv: true
  defaultMemory: 0
  defaultCores: 5
  defaultGPUNum: 2
  memoryFactor: 100
  deviceSplitCount: 10
  deviceMemoryScaling: 1.5
  gpuCorePolicy: force
  runtimeClassName: nvidia
  migProfileAllowlist:
    - {models: [A30], profiles: [1g.6gb]}
hygon:
  resourceCountName: example.com/dcu
  resourceMemoryName: example.com/dcumem
  resourceCoreName: example.com/dcucores
  memoryFactor: 1024
metax:
  resourceCountName: metax-tech.com/gpu
  resourceVCountName: example.com/sgpu
  resourceVMemoryName: example.com/vmemory
  resourceVCoreName: example.com/vcore
  sgpuTopologyAware: false
iluvatars:
  - chipName: ZX-1
    commonWord: ZX-1
    resourceCountName: iluvatar.ai/ZX-1-vgpu
    resourceMemoryName: iluvatar.ai/ZX-1.vMem
    resourceCoreName: iluvatar.ai/ZX-1.vCore
vnpus:
  hamiVnpuCore: false
  configs:
    - chipName: 910B3
      commonWord: Ascend910B3
      resourceName: huawei.com/Ascend910B3
      resourceMemoryName: huawei.com/Ascend910B3-memory
      memoryAllocatable: 60000
      memoryCapacity: 65536
      aiCore: 20
      runtimeClassName: ascend
      templates:
        - {name: large, memory: 20000, aiCore: 10, aiCPU: 3}
        - {name: small, memory: 5000, aiCore: 5, aiCPU: 1}
vendorOfTomorrow:
  resourceCountName: example.com/unknown
"""
NVIDIA = {"example.com/gpumem": 30, "example.com/priority": 1}


@pytest.fixture
def check(save):
    def result(pod, *flags, device_config=DEVICE_CONFIG):
        path = save("device-config.yaml", device_config)
        return run(
            "check", "-f", "-", "-o", "json", "--hami-device-config", path, *flags, stdin=json.dumps(pod)
        ).results[0]

    return result


def variables(result, container=0):
    return sorted((entry["name"], entry["value"]) for entry in result["object"]["spec"]["containers"][container]["env"])


def test_nvidia_names_factor_and_defaults(check):
    assert check(objects.pod("train", NVIDIA))["charge"] == {"devices": 2, "memoryMiB": 6000, "cores": 10}


def test_nvidia_edits_are_made_once(check):
    first = check(objects.pod("train", containers=[objects.container(limits=NVIDIA), objects.container("proxy")]))
    assert variables(first) == [("CUDA_TASK_PRIORITY", "1"), ("GPU_CORE_UTILIZATION_POLICY", "force")]
    assert ("NVIDIA_VISIBLE_DEVICES", "none") in variables(first, container=1)
    assert first["object"]["spec"]["runtimeClassName"] == "nvidia"
    assert check(first["object"])["object"] == first["object"]


def test_a_pod_that_hami_has_already_edited_gains_only_the_charge(check):
    env = [{"name": "CUDA_TASK_PRIORITY", "value": "1"}, {"name": "GPU_CORE_UTILIZATION_POLICY", "value": "force"}]
    limits = NVIDIA | {"example.com/gpu": 1, "example.com/gpucores": 20}
    container = objects.container(limits=limits, requests=limits, env=env)
    pod = objects.pod("train", containers=[container], schedulerName="hami-scheduler", runtimeClassName="nvidia")
    patched = check(pod)["object"]
    assert patched["spec"] == pod["spec"]
    assert list(patched["metadata"]["annotations"]) == ["gpugate.io/charge"]


@pytest.mark.parametrize(
    ("limits", "memory"),
    [
        ({"example.com/dcu": 2, "example.com/dcumem": 3}, 6144),
        ({"example.com/sgpu": 1, "example.com/vmemory": 4}, 4096),
        ({"iluvatar.ai/ZX-1-vgpu": 1, "iluvatar.ai/ZX-1.vMem": 8}, 2048),
        ({"huawei.com/Ascend910B3": 1, "huawei.com/Ascend910B3-memory": 3000}, 5000),
        ({"huawei.com/Ascend910B3": 1, "huawei.com/Ascend910B3-memory": 5001}, 20000),
        ({"huawei.com/Ascend910B3": 1}, 60000),
        ({"cambricon.com/vmlu": 1, "cambricon.com/mlu.smlu.vmemory": 4}, 1024),
    ],
    ids=["factor", "renamed", "new chip", "first template", "second template", "whole device", "section left out"],
)
def test_vendor_names_factors_and_templates(limits, memory, check):
    assert check(objects.pod("train", limits))["charge"]["memoryMiB"] == memory


def test_a_chip_has_its_own_runtime_class(check):
    assert check(objects.pod("train", {"huawei.com/Ascend910B3": 1}))["object"]["spec"]["runtimeClassName"] == "ascend"


def test_the_configuration_file_has_the_last_word(check, save):
    config = save("config.yaml", "hami: {memoryFactor: 1}\n")
    assert check(objects.pod("train", NVIDIA), "--config", config)["charge"]["memoryMiB"] == 60


def test_a_factor_of_zero_means_one_as_it_does_to_hami(check):
    result = check(objects.pod("train", {"gpu": 1, "gpumem": 30}), device_config="nvidia: {memoryFactor: 0}\n")
    assert result["charge"]["memoryMiB"] == 30


def test_a_bad_value_names_file_and_line(save):
    path = save("device-config.yaml", "nvidia:\n  defaultCores: 0\n  memoryFactor: plenty\n")
    outcome = run("profiles", "--hami-device-config", path)
    assert outcome.code == 2
    assert f"{path}:3:" in outcome.stderr
    assert "memoryFactor" in outcome.stderr
