"""A private etcd and kube-apiserver on loopback. They judge and store objects, and run no pod."""

import json
import secrets
import ssl
from contextlib import ExitStack, suppress

import httpx
import trustme

from tests.support.processes import Process, free_port, wait_until
from tests.support.tools import run_tool, tool


class ApiServer:
    def __init__(self, folder):
        self.folder = folder
        self.port, self.token = free_port(), secrets.token_hex()
        self.url = f"https://127.0.0.1:{self.port}"
        self.authority = trustme.CA()

    def __enter__(self):
        with ExitStack() as stack:
            self._write_files()
            store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
            self._start(
                stack,
                "etcd",
                f"--listen-client-urls={store}",
                f"--advertise-client-urls={store}",
                f"--listen-peer-urls={peers}",
                f"--initial-advertise-peer-urls={peers}",
                f"--initial-cluster=default={peers}",
            )
            server = self._start(
                stack,
                "kube-apiserver",
                f"--etcd-servers={store}",
                f"--secure-port={self.port}",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--token-auth-file=tokens.csv",
                "--tls-cert-file=server.crt",
                "--tls-private-key-file=server.key",
                "--service-account-key-file=server.key",
                "--service-account-signing-key-file=server.key",
                f"--service-account-issuer={self.url}",
                # No controller is there to make a namespace's account, or to release a claim.
                "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
            )
            wait_until(lambda: self._is_ready(server))
            self._stop = stack.pop_all().close
        return self

    def __exit__(self, *_):
        self._stop()

    def run(self, name, *arguments, **options):
        """Run kubectl or helm against this server."""
        env = {"KUBECONFIG": str(self.folder / "kubeconfig")}
        return run_tool(name, *arguments, home=self.folder, env=env, **options)

    def create(self, objects, *flags, ok=True):
        """Unknown fields and warnings are errors."""
        listed = "\n".join(map(json.dumps, objects))
        strictly = ["--validate=strict", "--warnings-as-errors"]
        return self.run("kubectl", "create", "-f", "-", *strictly, *flags, stdin=listed, ok=ok)

    def add_restricted_namespace(self, name):
        labels = {f"pod-security.kubernetes.io/{it}": "restricted" for it in ("enforce", "warn")}
        metadata = {"name": name, "labels": labels}
        self.create([{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}])

    def _start(self, stack, name, *arguments):
        process = Process([tool(name), *arguments], self.folder / f"{name}.log", cwd=self.folder)
        stack.callback(process.kill)
        return process

    def _write_files(self):
        certificate = self.authority.issue_cert("127.0.0.1")
        certificate.private_key_pem.write_to_path(self.folder / "server.key")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "server.crt")
        self.authority.cert_pem.write_to_path(self.folder / "ca.crt")
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,1,system:masters\n")
        cluster = {"server": self.url, "certificate-authority": "ca.crt"}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (self.folder / "kubeconfig").write_text(json.dumps(config))

    def _is_ready(self, server):
        assert server.popen.poll() is None, server.log.read_text()
        self.authority.configure_trust(trust := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        headers = {"Authorization": f"Bearer {self.token}"}
        with suppress(httpx.TransportError):
            reply = httpx.get(f"{self.url}/readyz", headers=headers, verify=trust, trust_env=False)
            return reply.is_success
        return False
