"""Every kind of kubeconfig credential, and servers that must not be trusted."""

import base64
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from support import binary, chart
from support.api import eventually
from support.control_plane import make_certificate, write_kubeconfig
from support.proxy import Answer
from support.server import Server

ACCOUNT = f"system:serviceaccount:{chart.NAMESPACE}:{chart.NAME}"
UNAUTHORIZED = Answer(401, b'{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Unauthorized","code":401}')
PLUGIN = """
import json, os, pathlib, sys
asked = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
token = pathlib.Path(os.environ["TOKEN_FOLDER"], sys.argv[1]).read_text().strip()
print(json.dumps({"apiVersion": asked["apiVersion"], "kind": "ExecCredential", "status": {"token": token}}))
"""


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


@pytest.fixture
def users(control_plane, release, tmp_path):
    """kubeconfig users that all stand for the chart's ServiceAccount. Relative paths start at `tmp_path`."""
    release.install()
    (tmp_path / "token").write_text(release.token + "\n")
    certificate, key = control_plane.issue("client", f"/CN={ACCOUNT}", "extendedKeyUsage=clientAuth")
    plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": sys.executable,
        "args": ["-c", PLUGIN, "token"],
        "env": [{"name": "TOKEN_FOLDER", "value": str(tmp_path)}],
        "interactiveMode": "Never",
    }
    return {
        "token": {"token": release.token},
        "token file": {"tokenFile": "token"},
        "certificate files": {"client-certificate": str(certificate), "client-key": str(key)},
        "certificate data": {"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)},
        "exec plugin": {"exec": plugin},
    }


@pytest.mark.parametrize("kind", ["token", "token file", "certificate files", "certificate data", "exec plugin"])
def test_a_replica_works_with(control_plane, release, tenant, users, tmp_path, kind):
    tenant.limit(1000)
    cluster = {"server": control_plane.url, "certificate-authority-data": encoded(control_plane.ca_file)}

    release.start_replica(kubeconfig=write_kubeconfig(tmp_path / "config", cluster, users[kind]))
    release.await_admission()

    assert tenant.try_create(1000).ok
    assert "exceeded quota" in tenant.try_create(1).message


def test_a_replica_works_with_the_service_account_of_its_pod(control_plane, release, tenant, tmp_path):
    # Mounts that only this process sees put the files where a kubelet would.
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("IN-CLUSTER CREDENTIALS WERE NOT TESTED: that needs a user namespace")
    tenant.limit(1000)
    release.install()
    account = tmp_path / "run/secrets/kubernetes.io/serviceaccount"
    account.mkdir(parents=True)
    (account / "token").write_text(release.token)
    (account / "namespace").write_text(chart.NAMESPACE)
    (account / "ca.crt").write_bytes(control_plane.ca_file.read_bytes())
    launcher = [*private, "sh", "-c", 'mount --bind "$0" /var/run && exec "$@"', str(tmp_path / "run")]
    address = urlsplit(control_plane.url)
    env = {"KUBERNETES_SERVICE_HOST": address.hostname, "KUBERNETES_SERVICE_PORT": str(address.port)}

    with Server(launcher=launcher, env={**env, "HOME": str(tmp_path)}) as replica:
        assert replica.validate(tenant.pod(1000))["allowed"]
        assert [reservation["charge"]["hami"][1] for reservation in tenant.reservations()] == [1000]


@pytest.mark.parametrize("kind", ["token file", "exec plugin"])
def test_a_rotated_token_is_picked_up(control_plane, api, release, tenant, users, tmp_path, kind):
    tenant.limit(1000)
    proxy = release.start_proxy()
    kubeconfig = control_plane.kubeconfig_for(tmp_path / "config", users[kind], proxy.url)
    replica = release.start_replica(kubeconfig=kubeconfig)
    release.await_admission()
    renewed = api.service_account_token(chart.NAMESPACE, chart.NAME)
    assert renewed != release.token

    (tmp_path / "token").write_text(renewed)
    with proxy.intercepting(lambda request, _: None if request.authorization == f"Bearer {renewed}" else UNAUTHORIZED):
        proxy.cut_watches()
        assert tenant.try_create(700).ok
        eventually(lambda: replica.metric("gpugate_gpu_pods") == 1, "the pod watch to resume")

    assert renewed not in replica.stderr() and release.token not in replica.stderr()


@pytest.fixture
def distrusted(control_plane, release, tmp_path):
    """A proxy, and kubeconfig clusters that point at it but cannot verify it."""
    proxy = release.start_proxy()
    other_ca, _ = make_certificate(tmp_path / "other", "/CN=other-ca")
    clusters = {
        "another CA": {"certificate-authority": str(other_ca)},
        "no CA": {},
        "another name": {"certificate-authority": str(control_plane.ca_file), "tls-server-name": "other.example"},
    }
    return proxy, {fault: {"server": proxy.url, **cluster} for fault, cluster in clusters.items()}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("another CA", "unknown authority"),
        ("no CA", "unknown authority"),
        ("another name", "not valid for the name other.example"),
    ],
)
def test_no_token_is_sent_to_a_server_that_is_not_verified(distrusted, tmp_path, fault, cause):
    proxy, clusters = distrusted
    kubeconfig = write_kubeconfig(tmp_path / "config", clusters[fault], {"token": "secret"})

    outcome = binary.run("usage", "-A", "--kubeconfig", kubeconfig)

    assert outcome.code == 2
    assert "certificate" in outcome.stderr and cause in outcome.stderr
    assert proxy.requests == []


def test_a_replica_stays_unready_behind_an_untrusted_server(release, distrusted, tmp_path):
    proxy, clusters = distrusted
    release.install()
    kubeconfig = write_kubeconfig(tmp_path / "config", clusters["another CA"], {"token": release.token})

    replica = release.start_replica(kubeconfig=kubeconfig, wait_ready=False)

    eventually(lambda: "certificate verify failed" in replica.stderr(), "the cause in the log")
    assert not replica.ready()
    assert proxy.requests == []


@pytest.mark.parametrize("cluster", [{"insecure-skip-tls-verify": True}, {"server": "http://127.0.0.1:1"}])
def test_a_replica_never_talks_to_a_server_that_it_cannot_verify(control_plane, tmp_path, cluster):
    kubeconfig = write_kubeconfig(tmp_path / "config", {"server": control_plane.url, **cluster}, {"token": "secret"})

    outcome = binary.run("serve", "--kubeconfig", kubeconfig, *chart.LOCAL_FLAGS)

    assert outcome.code == 2 and "always verifies" in outcome.stderr


def test_a_replica_runs_its_exec_plugin_once(control_plane, release, users, tmp_path):
    plugin = users["exec plugin"]["exec"]
    plugin["args"][1] += "open(os.environ['TOKEN_FOLDER'] + '/runs', 'a').write('run ')"

    release.start_replica(kubeconfig=control_plane.kubeconfig_for(tmp_path / "config", {"exec": plugin}))

    assert (tmp_path / "runs").read_text() == "run "


def test_a_failing_exec_plugin_is_named(control_plane, tmp_path):
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable, "args": ["-c", "exit(3)"]}
    kubeconfig = control_plane.kubeconfig_for(tmp_path / "config", {"exec": plugin})

    outcome = binary.run("usage", "-A", "--kubeconfig", kubeconfig)

    assert outcome.code == 2
    assert sys.executable in outcome.stderr


def test_a_wrong_token_is_reported(control_plane, tmp_path):
    kubeconfig = control_plane.kubeconfig_for(tmp_path / "config", {"token": "wrong"})

    outcome = binary.run("usage", "-A", "--kubeconfig", kubeconfig)

    assert outcome.code == 2
    assert "Unauthorized" in outcome.stderr
