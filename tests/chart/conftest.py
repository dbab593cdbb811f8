import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.control_plane import ControlPlane
from support.rendering import Rendered


@pytest.fixture(scope="session", autouse=True)
def helm_is_installed(require_tools):
    require_tools("helm")


@pytest.fixture(scope="module")
def plane(require_tools, tmp_path_factory):
    require_tools("etcd", "kube-apiserver", "openssl")
    with ControlPlane(tmp_path_factory.mktemp("control-plane"), controllers=()) as started:
        yield started


class NameTheEntry(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        entry = self.path.partition("?")[0].lstrip("/")
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": True, "warnings": [entry]}
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def stand_in(plane):
    """The URL of a webhook that allows everything, with the path that was called as its warning."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(plane.certificate_file, plane.key_file)
    with ThreadingHTTPServer(("127.0.0.1", 0), NameTheEntry) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def default():
    return Rendered()


@pytest.fixture(scope="session")
def every_option():
    """Values that turn on each optional object and entry."""
    switches = {name: {"enabled": True} for name in ("networkPolicy", "serviceMonitor", "alerts", "dashboard")}
    return {**switches, "tls": {"mode": "cert-manager"}, "config": {"hami": {"overwriteEnv": True}}}
