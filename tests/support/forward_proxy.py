"""An HTTP, HTTPS or SOCKS proxy on loopback, which leads to one port on loopback whatever it is asked for."""

import base64
import contextlib
import select
import socket
import socketserver
import ssl
import threading
from pathlib import Path


class ForwardProxy(socketserver.ThreadingTCPServer):
    """`asked` lists the HOST:PORT of each tunnel. With `login`, as NAME:PASSWORD, it refuses all others."""

    daemon_threads = True

    def __init__(self, scheme: str, port: int, pair: tuple[Path, Path], login: str = "") -> None:
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.scheme, self.target_port, self.login = scheme, port, login
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.asked: list[str] = []
        if scheme == "https":
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*pair)
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Tunnel(socketserver.StreamRequestHandler):
    server: ForwardProxy

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            if asked := self._greet_by_socks() if self.server.scheme == "socks5" else self._greet_by_http():
                self.server.asked.append(asked)
                self._relay()

    def _greet_by_http(self) -> str | None:
        first, *headers = iter(lambda: self.rfile.readline().decode().strip(), "")
        wanted = f"Proxy-Authorization: Basic {base64.b64encode(self.server.login.encode()).decode()}"
        if self.server.login and wanted not in headers:
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            return None
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        return first.split()[1]

    def _greet_by_socks(self) -> str | None:
        def counted() -> bytes:
            return self.rfile.read(self.rfile.read(1)[0])

        self.rfile.read(1)
        counted()
        self.wfile.write(b"\5\2" if self.server.login else b"\5\0")
        if self.server.login:
            self.rfile.read(1)
            is_right = (counted() + b":" + counted()).decode() == self.server.login
            self.wfile.write(b"\1\0" if is_right else b"\1\1")
            if not is_right:
                return None
        host = counted().decode() if self.rfile.read(4)[3] == 3 else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return f"{host}:{port}"

    def _relay(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            other = {self.request: target, target: self.request}
            while True:
                for source in select.select(list(other), [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    other[source].sendall(data)
