"""Each TLS client sends the server's name, and refuses a trusted certificate for another."""

import asyncio
import shutil
import socket
import ssl
import threading
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
import trustme

import citewalk
from citewalk.server.jobs.database import Database
from citewalk.server.queues.publisher import Publisher
from citewalk.server.queues.topology import queue_for
from tests.support.postgresql import PostgreSQL
from tests.support.processes import cli, free_port
from tests.support.proxy import Proxy
from tests.support.rabbitmq import RabbitMQ


class Recorder(Proxy):
    """Keeps what passes. With TLS, only the name in the client's greeting can be read."""

    seen = b""

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.seen += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """An authority, and a certificate that names localhost and so not 127.0.0.1."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    made = SimpleNamespace(**{it: folder / f"{it}.pem" for it in ("ca", "cert", "key")})
    issued = authority.issue_cert("localhost")
    authority.cert_pem.write_to_path(made.ca)
    issued.cert_chain_pems[0].write_to_path(made.cert)
    issued.private_key_pem.write_to_path(made.key)
    return made


@pytest.fixture(scope="module", params=["balancer", pytest.param("own", marks=pytest.mark.slow)])
def broker_port(request, files, tmp_path_factory):
    """RabbitMQ behind a load balancer that ends TLS, or with its own TLS listener."""
    if request.param == "balancer":
        yield from _ending_tls(files, request.getfixturevalue("rabbitmq").port)
        return
    broker, port = RabbitMQ(tmp_path_factory.mktemp("rabbitmq")), free_port()
    with (broker.folder / "rabbitmq.conf").open("a") as settings:
        settings.write(
            f"listeners.ssl.1 = 127.0.0.1:{port}\nssl_options.cacertfile = {files.ca}\n"
            f"ssl_options.certfile = {files.cert}\nssl_options.keyfile = {files.key}\n"
        )
    with broker:
        yield port


def _ending_tls(files, target_port):
    async def carry(reader, writer):
        with closing(writer):
            while data := await reader.read(1 << 16):
                writer.write(data)

    async def serve(reader, writer):
        answers, target = await asyncio.open_connection("127.0.0.1", target_port)
        await asyncio.gather(carry(reader, target), carry(answers, writer), return_exceptions=True)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(files.cert, files.key)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        server = runner.run(asyncio.start_server(serve, "127.0.0.1", 0, ssl=context))
        loop = runner.get_loop()
        (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
        yield server.sockets[0].getsockname()[1]
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()


def ask_broker(url):
    with closing(Publisher(url)) as publisher:
        return publisher.states_of(queue_for("walk", "bulk"))


@pytest.mark.slow
def test_rabbitmq_needs_a_trusted_authority(broker_port):
    with pytest.raises(citewalk.UnavailableError):
        ask_broker(f"amqps://guest:guest@localhost:{broker_port}/")


@pytest.mark.parametrize(
    "form", ["amqps://{}/", pytest.param("amqp://{}/?ssl=1", marks=pytest.mark.slow)]
)
def test_rabbitmq(broker_port, files, form, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(files.ca))
    with pytest.raises(citewalk.UnavailableError) as refusal:
        ask_broker(form.format(f"guest:guest@127.0.0.1:{broker_port}"))
    assert "mismatch" in str(refusal.value.__cause__)
    with closing(Recorder(broker_port)) as recorder:
        assert ask_broker(form.format(f"guest:guest@localhost:{recorder.port}"))
    assert b"localhost" in recorder.seen
    assert b"guest" not in recorder.seen


@pytest.mark.slow
def test_services_use_only_the_broker_that_they_name(broker_port, files, services, corpus, engine):
    services.env = {
        "CITEWALK_BROKER_URL": f"amqps://guest:guest@localhost:{broker_port}/",
        "CITEWALK_CORPUS": str(corpus),
        "SSL_CERT_FILE": str(files.ca),
    }
    wrong = {"CITEWALK_BROKER_URL": f"amqps://guest:guest@127.0.0.1:{broker_port}/"}
    gateway, misled = services.gateway(), services.gateway(env=wrong)
    services.worker("--family", "neighbourhood")
    with citewalk.connect(gateway.address) as client:
        assert client.recommend("p1", "cf") == engine.recommend("p1", "cf")
    with citewalk.connect(misled.address) as client, pytest.raises(citewalk.UnavailableError):
        client.recommend("p1", "cf")
    assert "mismatch" in misled.log.read_text()
    refusal = cli("worker", env=services.env | wrong, status=2).stderr
    assert "certificate" in refusal
    assert "guest" not in refusal


def test_postgresql(files):
    with PostgreSQL() as server:
        server.stop()
        data = server.folder / "data"
        for source, name in ((files.cert, "server.crt"), (files.key, "server.key")):
            shutil.copy(source, data / name).chmod(0o600)
            shutil.chown(data / name, data.stat().st_uid)
        (data / "postgresql.auto.conf").write_text("ssl = on\n")
        server.start()

        def connect(host, port):
            options = f"sslmode=verify-full&sslrootcert={files.ca}"
            url = f"postgresql://citewalk@{host}:{port}/postgres?{options}"
            with closing(Database(url)) as database:
                return database.needs_migration()

        with closing(Recorder(server.port)) as recorder:
            assert connect("localhost", recorder.port)
        assert b"localhost" in recorder.seen
        with pytest.raises(citewalk.UnavailableError, match="does not match host name"):
            connect("127.0.0.1", server.port)


def test_grpc(files, services, corpus):
    env = {"CITEWALK_TLS_CERT_FILE": str(files.cert), "CITEWALK_TLS_KEY_FILE": str(files.key)}
    port = int(services.serve("--corpus", corpus, env=env).address.rpartition(":")[2])
    with (
        closing(Recorder(port)) as recorder,
        citewalk.connect(f"tls://localhost:{recorder.port}", ca_file=files.ca) as client,
    ):
        assert client.recommend("p1", "cf").papers
    assert b"localhost" in recorder.seen
    with (
        citewalk.connect(f"tls://127.0.0.1:{port}", ca_file=files.ca) as client,
        pytest.raises(citewalk.UnavailableError, match="names this host"),
    ):
        client.recommend("p1", "cf")
