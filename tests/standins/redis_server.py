"""A real redis-server on a free loopback port."""

import socket
import subprocess
import time

from redis import Redis, RedisError


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class RedisServer:
    def __init__(self, folder, *options):
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--dir", str(folder), "--save", "", *options]

    def client(self):
        return Redis.from_url(self.url)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_exception):
        self.kill()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        while self._process.poll() is None:
            try:
                with self.client() as client:
                    client.ping()
                return
            except RedisError:
                time.sleep(0.02)
        raise RuntimeError("redis-server did not start")

    def kill(self):
        self._process.kill()
        self._process.wait()


class HostedRedis(RedisServer):
    """As on Heroku's small plan: only TLS, a self-signed certificate, few clients, no CONFIG."""

    def __init__(self, folder, clients=20):
        super().__init__(folder, "--maxclients", str(clients), "--rename-command", "CONFIG", "")
        self.url = self.url.replace("redis:", "rediss:")
        self.certificate, key = folder / "certificate.pem", folder / "key.pem"
        sign = ["openssl", "req", "-x509", "-nodes", "-subj", "/CN=redis", "-newkey", "rsa:2048"]
        sign += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", self.certificate]
        subprocess.run(sign, check=True, capture_output=True)
        self._command += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
        self._command += ["--tls-cert-file", self.certificate, "--tls-key-file", key]

    def client(self):
        return Redis.from_url(self.url, ssl_ca_certs=self.certificate)
