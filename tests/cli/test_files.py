"""Files as people save them give the same result, and broken ones name file, line and cause."""

import json
import re

import pytest
import yaml
from support.binary import EXAMPLES, run

POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: train
  namespace: team-a
spec:
  containers:
    - name: main
      image: example/train
      resources:
        limits:
          nvidia.com/gpu: 2
          nvidia.com/gpumem: 400
"""
CLUSTER = "".join(f"---\n{path.read_text()}" for path in sorted((EXAMPLES / "cluster").iterdir()))[4:]
CONFIG = "mode: warn\nhami:\n  memoryFactor: 10\n"
FILES = {"-f": POD, "--cluster": CLUSTER, "--config": CONFIG}


def reformat(text, **style):
    return yaml.safe_dump_all(yaml.safe_load_all(text), **style)


def as_json(text, **style):
    items = list(yaml.safe_load_all(text))
    return json.dumps(items[0] if len(items) == 1 else {"apiVersion": "v1", "kind": "List", "items": items}, **style)


def crlf(text):
    return text.replace("\n", "\r\n")


FORMS = {
    "UTF-8 with a BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": crlf,
    "CR alone": lambda text: f"# saved on an old Mac\n{text}".replace("\n", "\r"),
    "UTF-16 from PowerShell": lambda text: b"\xff\xfe" + crlf(text).encode("utf-16-le"),
    "big-endian UTF-16": lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
    "no final newline": str.rstrip,
    "empty documents": lambda text: f"---\n# Source: chart/templates/off.yaml\n---\n{text}---\n---\n",
    "document end marker": lambda text: f"%YAML 1.1\n---\n{text}...\n",
    "comments": lambda text: "# café\n" + re.sub(r":\n", ":  # note: {\n\n", text),
    "quoted numbers": lambda text: re.sub(r": (\d+)\n", r': "\1"\n', text),
    "bare numbers": lambda text: re.sub(r': "(\d+)"', r": \1", text),
    "flow style": lambda text: reformat(text, default_flow_style=True),
    "sorted keys, wide indent": lambda text: reformat(text, indent=6),
    "JSON with tabs": lambda text: as_json(text, indent="\t"),
    "JSON with a BOM": lambda text: as_json(text).encode("utf-8-sig"),
    "JSON from PowerShell": lambda text: b"\xff\xfe" + crlf(as_json(text, indent=4)).encode("utf-16-le"),
}


@pytest.fixture
def run_with(save):
    """Checks the three files, of which some are replaced."""

    def check(replaced):
        paths = {flag: save(f"{flag.strip('-')}.yaml", content) for flag, content in (FILES | replaced).items()}
        return run("check", "-o", "json", *(word for pair in paths.items() for word in pair))

    return check


def assert_read_as_usual(outcome):
    """Each of the three files has a part in this result."""
    (result,) = outcome.results
    assert (result["name"], result["allowed"]) == ("train", True)
    assert result["charge"] == {"devices": 2, "memoryMiB": 8000, "cores": 0}
    assert (result["placement"]["node"], result["warnings"]) == ("gpu-1", [])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("flag", FILES)
def test_saved_form(flag, form, run_with):
    assert_read_as_usual(run_with({flag: FORMS[form](FILES[flag])}))


def test_anchors_and_merge_keys(run_with):
    merged = """\
x-small: &small {nvidia.com/gpu: 1, nvidia.com/gpumem: 400}
x-large: &large {nvidia.com/gpumem: 9999}
apiVersion: v1
kind: Pod
metadata: {name: &name train, namespace: team-a}
spec:
  containers:
    - name: *name
      resources:
        limits: &limits
          nvidia.com/gpu: 2  # a key of its own wins, wherever it stands
          <<: [*small, *large]  # and the earlier of two sources
        requests: *limits
"""
    assert_read_as_usual(run_with({"-f": merged, "--config": "<<: {mode: warn}\nhami: {<<: {memoryFactor: 10}}\n"}))


def test_kubectl_get_output(run_with):
    pod = yaml.safe_load(POD)
    pod["metadata"] |= {
        "creationTimestamp": None,
        "resourceVersion": "4711",
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(pod) + "\n"},
        "managedFields": [{"manager": "kubectl", "fieldsV1": {"f:spec": {'k:{"name":"main"}': {".": {}}}}}],
    }
    listed = {"apiVersion": "v1", "items": [pod | {"status": {}}], "kind": "List", "metadata": {"resourceVersion": ""}}
    assert_read_as_usual(run_with({"-f": yaml.safe_dump(listed)}))


def test_a_list_straight_from_the_api_has_items_with_no_kind(run_with):
    item = {key: value for key, value in yaml.safe_load(POD).items() if key in ("metadata", "spec")}
    assert_read_as_usual(run_with({"-f": json.dumps({"apiVersion": "v1", "kind": "PodList", "items": [item]})}))


def test_json_objects_one_after_another(run_with):
    stream = "\n".join(json.dumps(item, indent=2) for item in yaml.safe_load_all(CLUSTER))
    assert_read_as_usual(run_with({"--cluster": stream}))


def test_helm_leaves_empty_blocks_as_null(run_with):
    rendered = POD.replace("spec:\n", "  labels:\n  annotations:\nspec:\n  nodeSelector:\n  initContainers:\n")
    assert_read_as_usual(run_with({"-f": rendered.replace("      resources:\n", "      env:\n      resources:\n")}))


def test_a_bare_number_in_an_annotation_is_read(run_with):
    annotated = POD.replace("spec:\n", "  annotations:\n    nvidia.com/gpumem-percentage: 25\nspec:\n")
    (result,) = run_with({"-f": annotated.replace("          nvidia.com/gpumem: 400\n", "")}).results
    assert result["charge"]["memoryMiB"] == 7680


def test_a_leading_zero_is_octal_as_it_is_to_kubectl(run_with):
    (result,) = run_with({"-f": POD.replace("400", "0400")}).results
    assert result["object"]["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpumem"] == "256"


def test_an_empty_configuration_is_the_default_one(run_with):
    assert run_with({"--config": "# nothing set yet\n"}).results[0]["charge"]["memoryMiB"] == 800


ALIAS_BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 8)}]\n" for level in range(1, 12)
)
BROKEN = {
    "a tab for indentation": (POD.replace("  name: train", "\tname: train"), 4, "tab"),
    "a no-break space from a web page": (POD.replace("kind: Pod", "kind:\xa0Pod"), 2, "no-break space"),
    "no apiVersion": (POD.replace("apiVersion: v1\n", ""), 1, "apiVersion"),
    "a mistyped apiVersion": (POD.replace("v1", "V1"), 1, "apiVersion"),
    "a kind in lower case": (POD.replace("Pod", "pod"), 2, "kind"),
    "a kind in capitals": (POD.replace("Pod", "POD"), 2, "kind"),
    "a kind with a full stop": (POD.replace("Pod", "Pod."), 2, "kind"),
    "an unclosed quote": (POD + 'status: "Pend', 14, ""),
    "a key given twice": (POD + "          nvidia.com/gpumem: 4000\n", 14, "nvidia.com/gpumem"),
    "an alias with no anchor": (POD.replace("400", "*memory"), 13, "anchor"),
    "a template that was not rendered": (POD.replace("400", "{{ .Values.memory }}"), 13, ""),
    "a merge of something that is no map": (POD + "          <<: 5\n", 14, "<<"),
    "a map where a list belongs": (POD.replace("    - name: main", "      name: main"), 7, "containers"),
    "a list where an amount belongs": (POD.replace("400", "[400]"), 13, "nvidia.com/gpumem"),
    "a second document with no kind": (POD + "---\nmetadata: {name: lost}\n", 15, "kind"),
    "a document that is plain text": (POD + "---\nError from server\n", 15, ""),
    "JSON that is cut short": ('{"apiVersion": "v1",\n"kind": "Pod",\n"metadata": {', 3, ""),
    "Latin-1": (POD.replace("example/train", "caf\xe9").encode("latin-1"), 9, "UTF-8"),
}


@pytest.mark.parametrize("fault", BROKEN)
@pytest.mark.parametrize("flag", ["-f", "--cluster"])
def test_broken_manifest(flag, fault, run_with):
    content, line, cause = BROKEN[fault]
    outcome = run_with({flag: content})
    assert (outcome.code, outcome.stdout) == (2, "")
    assert re.search(rf"/{flag.strip('-')}\.yaml:{line}: .*{re.escape(cause)}", outcome.stderr)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ALIAS_BOMB, "alias"),
        ("a: &loop [*loop]\n", "alias"),
        ("a: " + "[" * 5000 + "]" * 5000, "100"),
        ('{"a": ' * 5000 + "1" + "}" * 5000, "100"),
    ],
    ids=["aliases that multiply", "an alias inside its anchor", "deep YAML", "deep JSON"],
)
@pytest.mark.parametrize("flag", FILES)
def test_limits_on_expansion_and_nesting(flag, content, cause, run_with):
    outcome = run_with({flag: content})
    assert outcome.code == 2
    assert re.search(rf"{flag.strip('-')}\.yaml:\d+:.*{cause}", outcome.stderr)
