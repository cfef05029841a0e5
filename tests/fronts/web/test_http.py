"""The page's server, to callers that are not the page."""

import ssl

import httpx
import pytest
import trustme

from tests.support.page import page_of
from tests.support.processes import cli

SEARCH = {"query": "coral"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "rebound.invalid:8765", "Origin": "http://rebound.invalid:8765"}, 403),
        ({"Host": "127.0.0.1.rebound.invalid"}, 403),
        ({"Origin": "https://elsewhere.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 400),
    ],
)
def test_only_its_own_page_may_call(site, headers, status):
    reply = httpx.post(f"{site}api/Search", json=SEARCH, headers=headers)
    assert reply.status_code == status
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("Recommend", b"{", 400, "truncated"),
        ("Recommend", b'{"seeds": ["\xff"]}', 400, "UTF-8"),
        ("Recommend", b'{"seeds": ["c1"], "k": 1001}', 400, "k must be"),
        ("Recommend", b'{"seeds": ["nope"]}', 404, "No usable seed"),
        ("Recommend", b"{}," * 600_000, 429, "values"),
        ("Recommend", b" " * (16 << 20), 429, "15 MiB"),
        ("Search?corpus=../../corpus", b'{"query": "a"}', 404, "not on this machine"),
        ("Nothing", b"null", 404, "Not Found"),
    ],
    ids=range(8),
)
def test_a_bad_call_is_told_why(site, path, body, status, cause):
    headers = {"Content-Type": "application/json"}
    reply = httpx.post(f"{site}api/{path}", content=body, headers=headers, timeout=60)
    assert (reply.status_code, cause in reply.text) == (status, True), reply.text


def test_only_the_pages_files_are_served(site):
    assert httpx.get(f"{site}main.js").headers["Content-Type"].endswith("javascript; charset=utf-8")
    assert httpx.get(f"{site}..%2Fapi.py").status_code == 404


def test_it_shares_the_gateways_certificate_tokens_and_rate(services, topics, tmp_path):
    authority, trusted = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusted)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    (tmp_path / "tokens").write_text(f"ada {'x' * 16}")
    env = {f"CITEWALK_TLS_{it}_FILE": str(tmp_path / "pem") for it in ("CERT", "KEY")}
    env |= {"CITEWALK_TOKENS_FILE": str(tmp_path / "tokens"), "CITEWALK_RATE_LIMIT": "0.001"}
    server = services.serve("--corpus", topics, "--http", ":0", env=env)
    with httpx.Client(base_url=page_of(server), verify=trusted, timeout=60) as client:
        assert client.post("api/Search", json=SEARCH).status_code == 401
        assert client.post("api/file", data={"id": "a", "name": "b"}).status_code == 401
        client.headers["Authorization"] = f"Bearer {'x' * 16}"
        assert [client.post("api/Search", json=SEARCH).status_code for _ in "12"] == [200, 429]
    assert page_of(server).startswith("https://")
    assert server.stop() == 0


def test_a_port_in_use_is_an_error_only_if_it_was_asked_for(services, site, topics):
    taken = site.removeprefix("http://").rstrip("/")
    done = cli("serve", "--corpus", topics, "--listen", ":0", "--http", taken, status=2)
    assert "Choose another with --http" in done.stderr
    one, other = (services.serve("--corpus", topics) for _ in range(2))
    assert page_of(one) != page_of(other)
