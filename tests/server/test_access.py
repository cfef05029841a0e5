"""TLS, tokens and limits."""

import json
from contextlib import suppress

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import citewalk
from citewalk.server.gateway.access import Access
from citewalk.server.gateway.options import GatewayOptions
from citewalk.v1 import jobs_pb2, recommender_pb2, status_pb2
from tests.support.processes import Services, cli, cli_json, wait_until

ADA, BOB, NEW = (f"{name}-secret-0123456789" for name in ("first", "second", "third"))
WORK = citewalk.EvaluationRequest(methods=["cf"], sample=2)


def issue(folder, authority):
    issued = authority.issue_cert("127.0.0.1")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    return {
        "CITEWALK_TLS_CERT_FILE": str(folder / "cert.pem"),
        "CITEWALK_TLS_KEY_FILE": str(folder / "key.pem"),
    }


def tokens(folder, text=f"# Who may call.\nada {ADA}\n\nbob\t{BOB}\n"):
    (folder / "tokens").write_text(text)
    return {"CITEWALK_TOKENS_FILE": str(folder / "tokens")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("access")


@pytest.fixture(scope="module")
def server(folder, corpus):
    env = issue(folder, trustme.CA()) | tokens(folder) | {"CITEWALK_LOG_LEVEL": "debug"}
    with Services(folder, env) as services:
        yield services.serve("--corpus", corpus)


@pytest.fixture
def connect(server, folder):
    return lambda token: citewalk.connect(server.address, token=token, ca_file=folder / "ca.pem")


@pytest.fixture
def channel(server, folder):
    trusted = grpc.ssl_channel_credentials((folder / "ca.pem").read_bytes())
    with grpc.secure_channel(server.address.removeprefix("tls://"), trusted) as opened:
        yield opened


def answers(connect):
    with suppress(citewalk.UnauthenticatedError, citewalk.UnavailableError), connect() as client:
        return bool(client.recommend("p1", "cf").papers)
    return False


def test_a_token_gets_an_answer_over_tls(connect, server, folder, engine):
    with connect(ADA) as client:
        assert client.recommend("p1") == engine.recommend("p1")
    env = {"CITEWALK_TOKEN": BOB, "CITEWALK_TLS_CA_FILE": str(folder / "ca.pem")}
    assert cli_json("recommend", "p1", "--server", server.address, env=env)["papers"]


def test_every_rpc_but_health_needs_a_token(channel, server):
    paths = [
        f"/{service.full_name}/{method.name}"
        for module in (recommender_pb2, jobs_pb2, status_pb2)
        for service in module.DESCRIPTOR.services_by_name.values()
        for method in service.methods
    ]
    for path in paths:
        for header in ("", ADA, f"Basic {ADA}", f"Bearer {ADA}x", "Bearer "):
            with pytest.raises(grpc.RpcError) as raised:
                channel.unary_unary(path)(b"", metadata=[("authorization", header)])
            assert raised.value.code().name == "UNAUTHENTICATED"
            assert ADA not in raised.value.details()
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        ProtoReflectionDescriptorDatabase(channel).get_services()
    assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
    assert "secret" not in server.log.read_text()


def test_a_token_sees_only_its_own_jobs(connect):
    with connect(ADA) as ada, connect(BOB) as bob:
        job = ada.jobs.wait(ada.jobs.create(WORK, "same").id)
        for attempt in (
            bob.jobs.get,
            bob.jobs.cancel,
            bob.jobs.delete,
            bob.jobs.wait,
            lambda job_id: list(bob.jobs.read(job_id, "report.json")),
        ):
            with pytest.raises(citewalk.NotFoundError):
                attempt(job.id)
        other = bob.jobs.create(WORK, "same")
        assert (other.request_id, ada.jobs.create(WORK, "same")) == ("same", job)
        assert [it.id for it in bob.jobs.list()] == [other.id] != [job.id]
        assert json.loads(b"".join(ada.jobs.read(job.id, "report.json")))["methods"]


def test_no_request_names_a_file_on_the_server(connect, folder, corpus):
    (secret := folder / "held.bib").write_text("@article{held, title={Only on the server}}")
    (draft := folder / "held.tex").write_text("Only on the server \\cite{?}.")
    with connect(ADA) as client:
        [entry] = client.resolve([str(secret)]).entries
        assert entry.id is None
        assert "Only on" not in repr(entry)
        with suppress(citewalk.InvalidInputError):
            assert "Only on" not in repr(client.cite(f"\\input{{{draft}}} Text \\cite{{?}}."))
        job = client.jobs.wait(client.jobs.create(WORK).id)
        with pytest.raises(citewalk.NotFoundError):
            list(client.jobs.read(job.id, str(corpus / "CURRENT")))
        client.jobs.delete(job.id)


def test_the_client_explains_a_mismatch_of_tls(server):
    plain = server.address.removeprefix("tls://")
    assert "ask for tls://" in cli("status", "--server", plain, status=1).stderr
    assert "CITEWALK_TLS_CA_FILE" in cli("status", "--server", server.address, status=1).stderr


def test_the_client_keeps_a_token_off_an_open_network():
    with pytest.raises(citewalk.InvalidInputError, match="in the clear"):
        citewalk.connect("gateway.invalid:50051", token=ADA)
    with pytest.raises(citewalk.InvalidInputError, match="no token has") as raised:
        citewalk.connect("127.0.0.1:1", token=f"{ADA}\nx-other: 1")
    assert ADA not in str(raised.value)


def test_tokens_and_certificates_change_without_a_restart(services, tmp_path, corpus):
    server = services.serve(
        "--corpus", corpus, env=tokens(tmp_path) | issue(tmp_path, trustme.CA())
    )

    def works(token):
        ca_file = tmp_path / "ca.pem"
        return answers(lambda: citewalk.connect(server.address, token=token, ca_file=ca_file))

    assert works(BOB)
    issue(tmp_path, trustme.CA())
    tokens(tmp_path, f"ada {NEW}\n")
    wait_until(lambda: works(NEW))
    assert not works(BOB)
    tokens(tmp_path, f"{BOB}\n")
    wait_until(lambda: works(NEW) and "Line 1" in server.log.read_text())
    assert works(NEW)
    assert "secret" not in server.log.read_text()


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"CITEWALK_TOKENS_FILE": "missing"}, "Cannot read missing"),
        ({"CITEWALK_TOKENS_FILE": "tokens"}, "Line 2 of tokens"),
        ({"CITEWALK_TLS_CERT_FILE": "tokens"}, "Set both"),
        ({"CITEWALK_TLS_CERT_FILE": "tokens", "CITEWALK_TLS_KEY_FILE": "tokens"}, "not a PEM"),
        ({"CITEWALK_RATE_LIMIT": "fast"}, "CITEWALK_RATE_LIMIT"),
        ({"CITEWALK_DATABASE_URL": "postgresql://me:a@secret@127.0.0.1:1/jobs"}, "%40"),
        ({"CITEWALK_DATABASE_URL": "postgresql://me:a@127.0.0.1:1?secret@127.0.0.1/jobs"}, "%40"),
        ({"CITEWALK_BROKER_URL": "amqp://me:secret;a@127.0.0.1:1/"}, "percent-encoded"),
        ({"CITEWALK_BROKER_URL": "amqp://127.0.0.1:1/secret@127.0.0.1/"}, "percent-encoded"),
    ],
)
def test_a_bad_setting_stops_the_gateway_and_shows_no_secret(env, cause, tmp_path):
    tokens(tmp_path, f"ada {ADA}\nbob secret\n")
    env = {"CITEWALK_BROKER_URL": "amqp://127.0.0.1:1/"} | env
    done = cli("gateway", "--listen", ":0", env=env, cwd=tmp_path, status=2)
    assert cause in done.stderr
    assert "secret" not in done.stderr


def test_listening_beyond_loopback_needs_tokens_or_a_flag(tmp_path, monkeypatch):
    for address in ("0.0.0.0:0", "[::]:0", "0:0", "localhost.invalid:0"):
        with pytest.raises(citewalk.InvalidInputError, match="--allow-anonymous"):
            GatewayOptions.read(address, None, allow_anonymous=False)
    assert GatewayOptions.read("0.0.0.0:0", None, allow_anonymous=True).access.admit("") == ""
    monkeypatch.setenv(*tokens(tmp_path).popitem())
    options = GatewayOptions.read("0.0.0.0:0", None, allow_anonymous=False)
    assert options.access.admit(f"bearer {ADA}") == "ada"


def test_a_tokens_file_as_windows_saves_it(tmp_path):
    (tmp_path / "tokens").write_bytes(f"\ufeffada {ADA} \r\n\r\n".encode())
    assert Access(tmp_path / "tokens", 0).admit(f"Bearer {ADA}") == "ada"


def test_each_token_has_its_own_rate(tmp_path):
    tokens(tmp_path)
    now = 0
    access = Access(tmp_path / "tokens", 2, lambda: now)

    def admitted(token):
        for count in range(100):
            try:
                access.admit(f"Bearer {token}")
            except citewalk.BusyError:
                return count
        return None

    assert (admitted(ADA), admitted(BOB)) == (20, 20)
    now += 3
    assert admitted(ADA) == 6
    now += 1000
    assert admitted(ADA) == 20


def test_calls_over_the_rate_are_refused(services, corpus):
    server = services.serve("--corpus", corpus, env={"CITEWALK_RATE_LIMIT": "0.001"})
    with citewalk.connect(server.address) as client:
        assert client.recommend("p1").papers
        with pytest.raises(citewalk.BusyError, match="calls a second"):
            client.recommend("p1")


@pytest.mark.parametrize(
    ("request_bytes", "code"),
    [
        (b"\xff\xff", "INVALID_ARGUMENT"),
        (b"\x0a\x01\xff", "INVALID_ARGUMENT"),
        (b"\x0a\x00" * 6_000_000, "RESOURCE_EXHAUSTED"),
        (
            recommender_pb2.RecommendRequest(bibliographies=[{}]).SerializeToString() * 600_000,
            "RESOURCE_EXHAUSTED",
        ),
    ],
    ids=["cut off", "not UTF-8", "many strings", "many messages"],
)
def test_a_request_is_weighed_before_it_is_built(channel, request_bytes, code):
    ask = channel.unary_unary("/citewalk.v1.RecommenderService/Recommend")
    with pytest.raises(grpc.RpcError) as raised:
        ask(request_bytes, metadata=[("authorization", f"Bearer {ADA}")])
    assert raised.value.code().name == code
