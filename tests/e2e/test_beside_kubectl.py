"""Each kubeconfig is given to kubectl and to gpugate, and both must come to the same end."""

import json
import os
import pty
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
from support import binary
from support.control_plane import find_tool, free_port, make_certificate, write_kubeconfig
from support.forward_proxy import ForwardProxy
from support.proxy import TOO_MANY_REQUESTS, ApiProxy

# Notes what it was told, and with a terminal reads the token from it.
PLUGIN = """
import json, os, sys
info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
with open(sys.argv[1], "a") as notes:
    print(json.dumps(info["spec"]), file=notes)
status = {"token": input() if info["spec"]["interactive"] else sys.argv[2]}
status["expirationTimestamp"] = "2099-01-01T08:00:00.5+08:00"
print(json.dumps({"apiVersion": info["apiVersion"], "kind": "ExecCredential", "status": status}))
"""


@pytest.fixture
def started():
    with ExitStack() as stack:
        yield lambda server: stack.enter_context(closing(server))


@pytest.fixture
def both(control_plane, tenant, tmp_path):
    """Returns whether they read the tenant's quota, and gpugate's standard error. A None removes a cluster's field."""
    tenant.limit(1000)

    def run(command, env, typed):
        with ExitStack() as stack:
            stdin = subprocess.DEVNULL
            if typed:
                keyboard, stdin = pty.openpty()
                for descriptor in (keyboard, stdin):
                    stack.callback(os.close, descriptor)
                os.write(keyboard, f"{typed}\n".encode())
            environment = control_plane.environment(**(env or {}))
            return subprocess.run(
                command, stdin=stdin, env=environment, capture_output=True, text=True, timeout=60, check=False
            )

    def reach(cluster=None, user=None, flags=(), env=None, typed=None):
        usual = {"server": control_plane.url, "certificate-authority": str(control_plane.ca_file)}
        cluster = {key: value for key, value in (usual | (cluster or {})).items() if value is not None}
        path = write_kubeconfig(tmp_path / "config", cluster, user or {"token": control_plane.token})
        common = ["--kubeconfig", path, "-n", tenant.name, *flags]
        theirs = run([find_tool("kubectl"), "get", "quota", *common], env, typed)
        ours = run([binary.gpugate_path(), "usage", *common], env, typed)
        assert ("budget" in ours.stdout) == ("budget" in theirs.stdout), (ours, theirs)
        assert ours.returncode == (0 if "budget" in ours.stdout else 2)
        return "budget" in ours.stdout, ours.stderr

    return reach


@pytest.fixture
def forward_proxy(control_plane, started):
    pair = control_plane.certificate_file, control_plane.key_file
    return lambda scheme, login="": started(ForwardProxy(scheme, control_plane.port, pair, login))


@pytest.fixture
def plugin(control_plane, tmp_path):
    """A user with an exec plugin. What each run was told is in the file `notes`."""
    arguments = ["-c", PLUGIN, str(tmp_path / "notes"), control_plane.token]
    usual = {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable, "args": arguments}
    return lambda **fields: {"exec": usual | {"interactiveMode": "Never"} | fields}


def notes(folder):
    return [json.loads(line) for line in (folder / "notes").read_text().splitlines()]


def test_an_intermediate_is_an_anchor(control_plane, both, started, tmp_path):
    make_certificate(tmp_path / "root", "/CN=root")
    middle, _ = make_certificate(tmp_path / "middle", "/CN=middle", tmp_path / "root", is_ca=True)
    pair = make_certificate(tmp_path / "leaf", "/CN=leaf", tmp_path / "middle", ["subjectAltName=IP:127.0.0.1"])

    assert both({"server": started(ApiProxy(control_plane, pair)).url, "certificate-authority": str(middle)}) == (
        True,
        "",
    )


def test_a_server_with_a_path(control_plane, both, started):
    proxy = started(ApiProxy(control_plane))
    proxy.prefix = "/k8s/clusters/c-1"

    assert both({"server": f"{proxy.url}{proxy.prefix}/"})[0]


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_a_server_in_plain_http(control_plane, both, scheme):
    port = free_port()
    command = [find_tool("kubectl"), "--kubeconfig", control_plane.kubeconfig, "proxy", f"--port={port}"]
    with subprocess.Popen(command, env=control_plane.environment(), stdout=subprocess.PIPE) as proxy:
        try:
            proxy.stdout.readline()
            # The proxy would pass a token on, and this one would be refused.
            assert both({"server": f"{scheme}127.0.0.1:{port}"}, {"token": "not to be sent"})[0]
        finally:
            proxy.kill()


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
@pytest.mark.parametrize(
    ("login", "given", "works"), [("", "", True), ("me:p@ss", "me:p%40ss@", True), ("me:p@ss", "me:guess@", False)]
)
def test_a_proxy_url(control_plane, both, forward_proxy, scheme, login, given, works):
    proxy = forward_proxy(scheme, login)

    reached, said = both({"proxy-url": f"{scheme}://{given}{proxy.address}"})

    assert reached == works
    assert set(proxy.asked) == ({f"127.0.0.1:{control_plane.port}"} if works else set())
    assert works or (f"proxy {proxy.address}" in said and "guess" not in said)


@pytest.mark.parametrize(
    ("host", "variable", "no_proxy", "is_used"),
    [
        ("0.0.0.0", "HTTPS_PROXY", "", True),
        ("0.0.0.0", "https_proxy", "example.com, 0.0.0.0:1", True),
        ("0.0.0.0", "HTTP_PROXY", "", False),
        ("0.0.0.0", "HTTPS_PROXY", "example.com,0.0.0.0", False),
        ("0.0.0.0", "HTTPS_PROXY", "0.0.0.0/8", False),
        ("0.0.0.0", "HTTPS_PROXY", "*", False),
        ("127.0.0.1", "HTTPS_PROXY", "", False),
    ],
)
def test_a_proxy_from_the_environment(control_plane, both, forward_proxy, host, variable, no_proxy, is_used):
    """No proxy is ever used for a loopback address. 0.0.0.0 is not one, but leads to this machine all the same."""
    proxy = forward_proxy("http")
    cluster = {"server": f"https://{host}:{control_plane.port}", "tls-server-name": "127.0.0.1"}

    assert both(cluster, env={variable: proxy.address, "NO_PROXY": no_proxy})[0]
    assert len(proxy.asked) >= 2 if is_used else proxy.asked == []


@pytest.mark.parametrize(
    ("user", "flags", "works"),
    [
        ({"as": "mallory"}, [], False),
        (
            {"as": "ann", "as-groups": ["x", "system:masters"], "as-uid": "7", "as-user-extra": {"a.io/b": ["c"]}},
            [],
            True,
        ),
        ({}, ["--as", "mallory"], False),
        ({"as": "ann"}, ["--as=mallory", "--as-group", "x", "--as-group", "system:masters", "--as-uid=7"], True),
        ({}, ["--as-group", "system:masters"], False),
    ],
)
def test_impersonation(control_plane, both, user, flags, works):
    assert both(user={"token": control_plane.token, **user}, flags=flags)[0] == works


def test_skipping_verification_earns_a_warning(both, tmp_path):
    other, _ = make_certificate(tmp_path / "other", "/CN=other")
    by_file = both({"insecure-skip-tls-verify": True, "certificate-authority": None})
    by_flag = both({"certificate-authority": str(other)}, flags=["--insecure-skip-tls-verify"])

    for reached, said in (by_file, by_flag):
        assert reached and "identity is not checked" in said
    assert not both({"insecure-skip-tls-verify": True})[0]


@pytest.mark.parametrize("fields", [{"username": ""}, {"tokenFile": "no-such-file"}, {"as": ""}])
def test_fields_that_leave_a_token_good(control_plane, both, fields):
    assert both(user={"token": control_plane.token, **fields})[0]


@pytest.mark.parametrize(
    ("mode", "has_terminal"), [("Always", True), ("IfAvailable", True), ("IfAvailable", False), ("Never", True)]
)
def test_an_exec_plugin_gets_the_terminal(control_plane, both, plugin, tmp_path, mode, has_terminal):
    assert both(user=plugin(interactiveMode=mode), typed=has_terminal and control_plane.token)[0]
    assert notes(tmp_path) == [{"interactive": has_terminal and mode != "Never"}] * 2


def test_an_exec_plugin_that_lacks_its_terminal(both, plugin):
    reached, said = both(user=plugin(interactiveMode="Always"))

    assert not reached and "needs a terminal" in said


def test_an_exec_plugin_is_told_of_the_cluster(control_plane, both, forward_proxy, plugin, tmp_path):
    cluster = {
        "server": f"https://[::1]:{control_plane.port}",
        "tls-server-name": "127.0.0.1",
        "proxy-url": f"http://{forward_proxy('http').address}",
        "extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "ours"}}],
    }

    assert both(cluster, plugin(provideClusterInfo=True))[0]
    theirs, ours = notes(tmp_path)
    assert ours == theirs and ours["cluster"]["config"] == {"audience": "ours"}


def test_a_missing_exec_plugin_says_how_to_get_it(both, plugin):
    reached, said = both(user=plugin(command="no-such-plugin", installHint="Install it with\nour tool."))

    assert not reached and "Install it with our tool." in said


@pytest.mark.parametrize(("timeout", "works"), [("0", True), ("20", True), ("300ms", False)])
def test_a_request_timeout(control_plane, both, started, timeout, works):
    proxy = started(ApiProxy(control_plane))
    proxy.interceptor = lambda request, _: threading.Event().wait(request.path.endswith("/resourcequotas")) or None

    assert both({"server": proxy.url}, flags=["--request-timeout", timeout])[0] == works


def test_a_429_is_tried_again(control_plane, both, started):
    proxy = started(ApiProxy(control_plane))
    throttled = []

    def every_other(request, _):
        if not request.path.endswith("/resourcequotas"):
            return None
        throttled.append(len(throttled) % 2 == 0)
        return TOO_MANY_REQUESTS if throttled[-1] else None

    proxy.interceptor = every_other

    assert both({"server": proxy.url})[0]
    assert throttled == [True, False] * 2


def test_429s_are_tried_again_only_ten_times(control_plane, started, tmp_path):
    proxy = started(ApiProxy(control_plane))
    proxy.interceptor = lambda *_: TOO_MANY_REQUESTS

    outcome = binary.run("doctor", "--kubeconfig", control_plane.kubeconfig_for(tmp_path / "config", {}, proxy.url))

    assert outcome.code == 2 and "HTTP 429" in outcome.stderr
    assert len(proxy.requests) == 11
