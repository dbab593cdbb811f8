"""What `gpugate check` reads, how it ends, and what it prints for programs."""

import json
import re

import pytest
import yaml
from support import objects
from support.binary import EXAMPLES, run
from support.cases import check

CLUSTER = ("--cluster", EXAMPLES / "cluster")
SMALL = {"gpu": 1, "gpumem": 100}


def names(outcome):
    return [result["name"] for result in outcome.results]


def documents(*items):
    return yaml.safe_dump_all(items)


def test_exit_code_tells_admitted_from_refused():
    assert run("check", "-f", EXAMPLES / "pods/2-admitted.yaml", *CLUSTER).code == 0
    assert run("check", "-f", EXAMPLES / "pods", *CLUSTER).code == 1


def test_result_has_the_documented_fields():
    embed, _, train = run("check", "-f", EXAMPLES / "pods", *CLUSTER, "-o", "json").results
    assert embed.pop("object")["spec"]["schedulerName"] == "hami-scheduler"
    assert embed == {
        "kind": "Pod",
        "namespace": "team-a",
        "name": "embed",
        "allowed": True,
        "reason": None,
        "message": None,
        "warnings": [],
        "charge": {"devices": 1, "memoryMiB": 3840, "cores": 0},
        "placement": {"node": "gpu-1", "cards": ["GPU-a1"]},
    }
    assert (train["allowed"], train["reason"]) == (False, "QuotaExceeded")
    assert train["message"].splitlines()[0] == (
        "exceeded quota: gpu-budget, limits.nvidia.com/gpumem: "
        "requested 800 MiB (2 GPUs x 400 MiB), used 9500 MiB, limit 10000 MiB"
    )


def test_standard_input_is_a_file_like_any_other():
    path = EXAMPLES / "pods/1-percentage.yaml"
    piped = run("check", "-f", "-", *CLUSTER, "-o", "json", stdin=path.read_bytes())
    assert piped.results == run("check", "-f", path, *CLUSTER, "-o", "json").results


def test_a_folder_is_read_in_name_order_and_only_its_manifests(save, tmp_path):
    save("b.yml", documents(objects.pod("second", SMALL)))
    save("c.json", json.dumps(objects.pod("third", SMALL)))
    save("a.yaml", documents(objects.pod("first", SMALL)))
    save("README.md", "# Notes: [not yaml")
    assert names(run("check", "-f", tmp_path, "-o", "json")) == ["first", "second", "third"]


def test_several_paths_keep_the_order_given(save):
    a, b, c = (save(f"{name}.yaml", documents(objects.pod(name, SMALL))) for name in "abc")
    assert names(run("check", "-f", c, a, "-f", b, "-o", "json")) == ["c", "a", "b"]


def test_kinds_that_are_not_judged_are_skipped():
    others = [
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}},
        {"apiVersion": "example.com/v1", "kind": "Deployment", "metadata": {"name": "lookalike"}, "spec": 7},
    ]
    outcome = run("check", "-f", "-", "-o", "json", stdin=documents(*others, objects.pod("kept", SMALL)))
    assert (outcome.code, names(outcome)) == (0, ["kept"])


def test_quotas_nodes_and_queues_apply_to_what_follows(tmp_path):
    large = {"vgpu-number": 3, "vgpu-memory": 100}
    sent = [
        objects.pod("first", large),
        objects.volcano_queue("default", {"vgpu-memory": 1}),
        objects.pod("second", large),
        objects.quota("budget", {"vgpu-memory": 300}),
        objects.pod("third", large),
        objects.volcano_node("two-cards"),
        objects.pod("fourth", large),
    ]
    reasons = [result["reason"] for result in check(tmp_path, sent).results]
    assert reasons == [None, "QueueExceeded", "QuotaExceeded", "NeverFits"]


@pytest.mark.parametrize(("flags", "namespace", "code"), [((), "default", 0), (("-n", "team-a"), "team-a", 1)])
def test_namespace_flag_fills_a_missing_namespace(flags, namespace, code):
    pod = objects.pod("large", {"gpu": 1, "gpumem": 9000}, namespace="")
    outcome = run("check", "-f", "-", *CLUSTER, *flags, "-o", "json", stdin=documents(pod))
    assert (outcome.code, outcome.results[0]["namespace"]) == (code, namespace)


def test_pods_with_generated_names_are_charged_separately(tmp_path):
    pod = objects.pod("", {"gpu": 1, "gpumem": 600})
    pod["metadata"]["generateName"] = "worker-"
    results = check(tmp_path, [pod, pod], [objects.quota("budget", {"gpumem": 1000})]).results
    assert [result["allowed"] for result in results] == [True, False]


def test_yaml_output_says_what_json_output_says():
    lookalikes = [
        "true",
        "no",
        "on",
        "null",
        "~",
        "",
        "007",
        "0x10",
        "1e3",
        "1_000",
        "1:30",
        "2026-01-02",
        ".inf",
        "=",
        "<<",
    ]
    awkward = ["a: b", "# c", " padded ", "two\nlines\n", "é✓", "*star", "\x1b\x85\u2028"]
    annotations = {f"example.com/{index}": text for index, text in enumerate(lookalikes + awkward)}
    pod = objects.pod(
        "typed", SMALL, annotations=annotations, labels={"on": "1"}, priority=7, hostPID=False, volumes=[]
    )
    as_json, as_yaml = (
        run("check", "-f", "-", *CLUSTER, "-o", form, stdin=json.dumps(pod)) for form in ("json", "yaml")
    )
    assert yaml.safe_load(as_yaml.stdout) == as_json.json()


def test_a_patched_object_can_be_saved_and_checked_again():
    first = yaml.safe_load(run("check", "-f", EXAMPLES / "pods/1-percentage.yaml", *CLUSTER, "-o", "yaml").stdout)
    saved = documents(first["results"][0]["object"])
    assert yaml.safe_load(run("check", "-f", "-", *CLUSTER, "-o", "yaml", stdin=saved).stdout) == first


def test_check_ignores_a_kubeconfig_without_live(save):
    broken = save("kubeconfig", "clusters: [")
    assert run("check", "-f", EXAMPLES / "pods/2-admitted.yaml", env={"KUBECONFIG": str(broken)}).code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "subcommand"),
        (("check",), "--file"),
        (("check", "-f", "missing.yaml"), "missing.yaml"),
        (("check", "-f", "-", "--cluster", "missing.yaml"), "missing.yaml"),
        (("check", "-f", "-", "--config", "missing.yaml"), "missing.yaml"),
        (("check", "-f", "-", "--live", "--kubeconfig", "missing.yaml"), "missing.yaml"),
        (("check", "-f", "-", "-o", "xml"), "json"),
        (("check", "-f", "-", "--live", *CLUSTER), "--live"),
        (("check", "-f", "-", "--fast"), "--fast"),
    ],
    ids=lambda value: value if isinstance(value, str) else " ".join(map(str, value[:5])),
)
def test_what_cannot_be_evaluated_exits_2(arguments, cause, tmp_path):
    outcome = run(*arguments, stdin=documents(objects.pod("unread", SMALL)), cwd=tmp_path)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert cause in outcome.stderr


def test_help_lists_the_subcommands():
    outcome = run("--help")
    assert outcome.code == 0
    assert {"serve", "check", "usage", "doctor", "profiles", "version"} <= set(outcome.stdout.split())


def test_version():
    outcome = run("version")
    assert outcome.code == 0
    assert re.fullmatch(r"gpugate \d+\.\d+\.\d+\n", outcome.stdout)
