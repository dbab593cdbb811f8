"""Short-lived certificates, made with the openssl command."""

import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Pair:
    certificate: Path
    key: Path

    def der(self) -> bytes:
        return ssl.PEM_cert_to_DER_cert(self.certificate.read_text())


def make_pair(folder: Path, name: str, issuer: Pair | None = None) -> Pair:
    """A certificate for 127.0.0.1 with the common name `name`; with no issuer, a CA."""
    pair = Pair(folder / f"{name}.crt", folder / f"{name}.key")
    command: list[str | Path] = [
        "openssl",
        "req",
        "-x509",
        "-config",
        "/dev/null",
        "-days",
        "2",
        "-subj",
        f"/CN={name}",
    ]
    command += [
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-noenc",
        "-keyout",
        pair.key,
        "-out",
        pair.certificate,
    ]
    if issuer:
        command += ["-CA", issuer.certificate, "-CAkey", issuer.key, "-addext", "subjectAltName=IP:127.0.0.1"]
    else:
        command += ["-addext", "basicConstraints=critical,CA:TRUE", "-addext", "keyUsage=keyCertSign"]
    subprocess.run(command, check=True, capture_output=True)
    return pair


def trusting(authority: Pair, client: Pair | None = None) -> ssl.SSLContext:
    """A client that verifies the server, and shows a certificate of its own if given one."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(authority.certificate)
    if client:
        context.load_cert_chain(client.certificate, client.key)
    return context
