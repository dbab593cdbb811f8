"""A validating webhook that is not gpugate's, on the real API server."""

import base64
import contextlib
import json
import ssl
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import objects
from support.api import eventually, path_of
from support.control_plane import ControlPlane

REFUSAL = "not on my watch"


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    allows = True
    delay = 0.0


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        time.sleep(0 if request["dryRun"] else self.server.delay)
        response = {
            "uid": request["uid"],
            "allowed": self.server.allows,
            "status": {"message": REFUSAL},
            "warnings": ["seen"],
        }
        body = json.dumps(review | {"response": response}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextlib.contextmanager
def other_webhook(plane: ControlPlane, app: str, *, allows: bool = True, delay: float = 0) -> Iterator[None]:
    """It is called for new pods that are labelled with this app."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(plane.certificate_file, plane.key_file)
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.allows, server.delay = allows, delay
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        entry = {
            "name": "other.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {
                "url": f"https://127.0.0.1:{server.server_address[1]}/",
                "caBundle": base64.b64encode(plane.ca_file.read_bytes()).decode(),
            },
            "objectSelector": {"matchLabels": {"app": app}},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
        }
        configuration = {
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": "other"},
            "webhooks": [entry],
        }
        plane.api.create(configuration)
        try:
            probe = objects.pod("probe", namespace="default", labels={"app": app})
            eventually(lambda: "seen" in plane.api.try_create(probe, dry_run=True).warnings, "the other webhook")
            yield
        finally:
            plane.api.delete(path_of(configuration))
            server.shutdown()
