"""`--online` and `harvest` as a user runs them."""

import json
import shlex

import pytest

import citewalk
from tests.support.processes import cli

PRIVATE = "Our unpublished tachyon wormhole result"


@pytest.fixture
def server(serve, field, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    files = {
        "refs.bib": "@article{a, doi={10.1234/p20}}\n@article{b, title={Oops\n"
        "@article{c, title={A book that no harvest meets}}\n",
        "bad.bib": "@article{b, title={Oops\n",
        "draft.tex": f"{PRIVATE} \\cite{{?}}.\nKnown \\cite{{a}}.\n\\bibliography{{refs}}\n",
        "bare.tex": f"{PRIVATE}.\n",
        "bare.md": f"- {PRIVATE} [@?].\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return serve(field[:40])


def test_recommend_answers_when_the_budget_runs_out_and_cite_goes_on(server, tmp_path):
    done = cli("recommend", "refs.bib", "--online", "--budget", 3, "--format", "json", cwd=tmp_path)
    assert json.loads(done.stdout)["papers"]
    assert server.credits == 3
    for message in ("3 credits ran out", "still waiting (1): 'c'", "refs.bib line 2: the entry b"):
        assert message in done.stderr
    [folder] = (tmp_path / "cache/citewalk/online").glob("*/*")
    assert f"--corpus {shlex.quote(str(folder))}\n" in done.stderr

    done = cli("cite", "draft.tex", "--online", "--format", "json", cwd=tmp_path)
    assert json.loads(done.stdout)["placeholders"][0]["papers"]
    assert str(folder) in done.stderr
    searches = [request.query for request in server.requests if request.is_search]
    assert {query["search.title"] for query in searches} == {"book harvest meets"}


def test_a_harvest_sends_a_drafts_references_and_none_of_its_words(server, tmp_path):
    done = cli("harvest", "draft.tex", "--corpus", "corpus", "--format", "json", cwd=tmp_path)
    assert [it["entry"] for it in json.loads(done.stdout)["found"]] == ["a"]
    assert not any(request.is_search for request in server.requests)


def test_only_the_text_of_about_is_sent(server, tmp_path):
    (tmp_path / "abstract.txt").write_text("Bosons on a lattice.")
    arguments = ["draft.tex", "--about", "abstract.txt", "--online", "--format", "json"]
    done = cli("recommend", *arguments, cwd=tmp_path)
    assert json.loads(done.stdout)["papers"]
    assert "OpenAlex was sent all of your text" in done.stderr
    assert "Bosons on a lattice." in [it.query.get("search.semantic") for it in server.requests]
    assert not any("tachyon" in it.url for it in server.requests)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("recommend bare.tex", "names no bibliography"),
        ("recommend bare.md", "names no bibliography"),
        ("recommend bad.bib", "bad.bib line 1: the entry b"),
        ("recommend refs.bib --method nope", "Unknown method"),
        ("recommend refs.bib -k 0", "k must be"),
        ("cite draft.tex --method nope", "Unknown method"),
        ("cite bare.tex", "no placeholder"),
    ],
)
def test_a_mistake_costs_no_request(server, tmp_path, arguments, message):
    assert message in cli(*arguments.split(), "--online", status=2, cwd=tmp_path).stderr
    assert server.requests == []


def test_the_python_api(server, tmp_path):
    server.keys["s3cret"] = True
    report = citewalk.harvest([tmp_path / "refs.bib", "10.1234/p9"], budget=1, key="s3cret")
    assert "raise `budget`" in report.stopped
    assert {request.key for request in server.requests} == {"s3cret"}
    whole = citewalk.harvest([tmp_path / "refs.bib", "10.1234/p9"])
    assert (whole.corpus, whole.complete, whole.not_found) == (report.corpus, True, ["c"])
    assert citewalk.open(whole.corpus).recommend("10.1234/p9").papers
    assert citewalk.harvest("10.1234/p9", tmp_path / "own").corpus == str(tmp_path / "own")


def test_an_audit_says_who_was_asked_and_sends_only_the_cited_entries(server, tmp_path):
    with (tmp_path / "refs.bib").open("a") as bibliography:
        bibliography.write("@article{d, title={An uncited wormhole}}\n")
    (tmp_path / "done.tex").write_text(f"{PRIVATE} \\cite{{a,c}}.\n\\bibliography{{refs}}\n")

    def unmatched(*options):
        done = cli("audit", "done.tex", "--online", "--format", "json", *options, cwd=tmp_path)
        [found] = [it for it in json.loads(done.stdout)["findings"] if it["kind"] == "unmatched"]
        return found["key"], found["evidence"]

    assert "only the corpus was asked" in unmatched("--budget", 3)[1]
    assert unmatched() == ("c", "Neither the corpus nor OpenAlex has it.")
    assert not any("wormhole" in it.url for it in server.requests)


def test_an_audit_sends_no_bullet_of_a_short_draft(server, tmp_path):
    (tmp_path / "plan.md").write_text(
        "# Plan\n\n- Our wormhole halves the journey\n- We opened the wormhole in 2021 at dawn.\n"
        "- Our wormhole beats 10.1234/absent by far\n- doi:10.1234/p9\n"
        "- Lee, A. (2001). On the cuts of graphs. Nature 3, 1-4.\n"
    )
    done = cli("audit", "plan.md", "--online", "--format", "json", cwd=tmp_path)
    found = [it for it in json.loads(done.stdout)["findings"] if it["kind"] == "unmatched"]
    asked = {it["line"]: "only the corpus" not in it["evidence"] for it in found}
    assert asked == {3: False, 4: False, 5: True, 7: True}
    assert not any("wormhole" in it.url for it in server.requests)
