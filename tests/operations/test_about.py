"""Recommending from text, through Python, the command line, gRPC and jobs."""

import json

import msgspec
import pytest

import citewalk
from citewalk.core import limits
from citewalk.server.wire import to_message
from tests.support.corpora import engine_for, ids, write_jsonl
from tests.support.processes import Services, cli, cli_json

ABSTRACT = "Glacier melt. We study crevasse growth and albedo at a site."
DRAFT = r"""\documentclass{article}\title{Glacier melt}\begin{document}
\begin{abstract}We study crevasse growth and albedo at a site.\end{abstract}
\cite{mine}\bibliography{refs}\end{document}"""


@pytest.fixture(scope="module")
def engine(topics):
    return citewalk.open(topics)


@pytest.fixture(scope="module")
def client(topics, tmp_path_factory):
    with (
        Services(tmp_path_factory.mktemp("served")) as services,
        citewalk.connect(services.serve("--corpus", topics, "--http", ":0").address) as client,
    ):
        yield client


@pytest.fixture(params=["engine", "client"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("lens", ["best", "recent", "foundational"])
def test_text_alone_gives_a_list_with_groups_and_reasons(either, lens):
    found = either.recommend(about=ABSTRACT, lens=lens, k=4, group=True)
    assert [it[0] for it in ids(found)] == ["g"] * 4
    assert [it.name.split(",")[0] for it in found.groups] == ["glacier melt"]
    for paper in found.papers:
        words = paper.reasons[0].removeprefix("has your words: ").split(", ")
        assert all(it in f"{paper.title} study".lower() for it in words)
        assert "citation link" not in str(paper.reasons)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (" \n", citewalk.InvalidInputError, "or some text about your work"),
        ("of the, and it", citewalk.InvalidInputError, "no word to search for"),
        ("氷河の融解", citewalk.NotFoundError, "corpus's language"),
        ("a" * (limits.DRAFT_CHARACTERS + 1), citewalk.InvalidInputError, "length of the text"),
    ],
    ids=["empty", "stop words", "another language", "enormous"],
)
def test_text_that_gives_nothing_says_why(either, text, error, message):
    with pytest.raises(error, match=message):
        either.recommend(about=text)


def test_poor_text_gives_a_list_and_a_notice(either):
    def notice(*seeds, **options):
        found = either.recommend(*seeds, **options)
        assert found.papers
        return " ".join(found.notices)

    assert "'gletscher'" in notice(about="Die Albedo der Gletscher")
    assert "Only the first 100,000 characters" in notice(about="albedo " * 20_000)
    assert "from the seeds alone" in notice("c30", about="of the")
    assert "cf reads no text" in notice("c30", "cf", about=ABSTRACT)
    assert "from your text alone" in notice("absent", about=ABSTRACT)
    assert ids(either.recommend("c30", about="of the")) == ids(either.recommend("c30"))


def test_a_list_that_needs_seeds_fails_by_itself(either):
    found = either.compare(methods=["cf", "text-bm25"], lenses=["non-obvious"], about=ABSTRACT)
    assert [it.method for it in found.lists] == ["text-bm25"]
    assert ["needs seed papers" in it.message for it in found.failures] == [True, True]


def test_a_draft_among_the_seeds_gives_its_text(either, tmp_path):
    (draft := tmp_path / "draft.tex").write_text(DRAFT)
    (tmp_path / "refs.bib").write_text("@article{mine, doi={10.1234/c30}}")
    assert either.recommend(draft).papers == either.recommend("c30", about=ABSTRACT).papers
    assert either.recommend(draft, about="").papers == either.recommend("c30").papers
    assert either.recommend(about=draft).papers == either.recommend(about=ABSTRACT).papers
    assert "reads no text" not in str(either.recommend(draft, "cf").notices)


def test_a_client_sends_only_as_much_of_a_draft_as_is_read(client, tmp_path, monkeypatch):
    sent = []

    def recorded(request, kind):
        sent.append(message := to_message(request, kind))
        return message

    monkeypatch.setattr("citewalk.fronts.client.to_message", recorded)
    (draft := tmp_path / "draft.md").write_text("# Glacier melt\n\n" + "Albedo falls. " * 8000)
    assert "Only the first" in str(client.recommend([draft, "c30"]).notices)
    client.compare([draft, "c30"], ["cf"], lenses=["surprising"], topics=False)
    assert [len(it.draft) for it in sent] == [100_001, 0]
    assert not any(it.HasField("topics") for it in sent)


def test_a_job_takes_text_and_goes_on_after_bad_text(client, engine):
    requests = [citewalk.RecommendRequest(about=it) for it in ("of the", ABSTRACT)]
    failure, found = client.recommend_many(citewalk.BulkRequest(requests=requests))
    assert failure.status == "INVALID_ARGUMENT"
    assert found == engine.recommend(about=ABSTRACT)


def test_confidence_reaches_a_client(client, engine):
    sentence = "Crevasse growth speeds glacier melt [?]."
    [place] = client.cite(sentence).placeholders
    assert all(0 <= it.confidence <= 1 for it in place.papers)
    assert [place] == engine.cite(sentence).placeholders
    [place] = client.cite("Medieval tax law varied by site [?].").placeholders
    assert place.weak
    assert "widen the corpus" in " ".join(place.notices)


def test_the_command_line_takes_a_phrase_or_a_file(topics, engine, tmp_path):
    (file := tmp_path / "my abstract").write_text(ABSTRACT)
    expected = msgspec.to_builtins(engine.recommend(about=ABSTRACT).papers)
    for about in (ABSTRACT, file):
        assert cli_json("recommend", "--about", about, "--corpus", topics)["papers"] == expected
    lines = write_jsonl(tmp_path / "sets.jsonl", [{"about": ABSTRACT}])
    assert json.loads(cli("recommend-many", lines, "--corpus", topics).stdout)["papers"] == expected


def test_a_phrase_that_is_no_title_points_to_about(topics, engine):
    refused = cli("recommend", "dark patterns", "--corpus", topics, status=2)
    assert "use --about 'dark patterns'." in refused.stderr
    assert "give it as `about`" in engine.recommend(["c30", "dark patterns"]).notices[-1]


def test_text_that_no_paper_fits_says_so(either):
    def is_warned(*seeds, about):
        return "widen the corpus" in " ".join(either.recommend(*seeds, about=about).notices)

    assert is_warned(about="coral albedo")
    assert not is_warned("c30", about="coral albedo")
    assert not any(is_warned(about=it) for it in (ABSTRACT, "glacier melt", "albedo"))


def test_a_long_text_that_shares_only_a_phrase_does_not_fit(tmp_path):
    def words(prefix):
        return " ".join(f"{prefix}{it}" for it in range(70))

    papers = [{"id": it, "title": "Field notes", "abstract": words(it)} for it in ("ab", "cd")]
    engine = engine_for(tmp_path / "corpus", papers)
    for prefix, fits in (("ab", True), ("xy", False)):
        found = engine.recommend(about=f"Field notes. {words(prefix)}", method="text-bm25")
        assert ("more than a few of your words" not in str(found.notices)) == fits


def test_a_british_spelling_gives_way_only_to_a_commoner_one(tmp_path):
    titles = ["Color", "Visualization", "Analyze", "Centers", "Modeling", "Contour", "For tor"]
    titles += ["Harbour", "Harbours", "Harbor"]
    engine = engine_for(tmp_path / "corpus", [{"id": it, "title": it} for it in titles])
    found = engine.recommend(
        about="Colour visualisation: analyse centres, modelling, contour, tour, harbour",
        method="text-bm25",
    )
    assert set(ids(found)) == set(titles) - {"For tor", "Harbor"}


def test_slips_with_about_say_what_to_do(topics, engine, tmp_path):
    with pytest.raises(citewalk.InvalidInputError, match="Give it as a seed"):
        engine.recommend(about="10.1234/c30")
    with pytest.raises(citewalk.InvalidInputError, match=r"Cannot read .*draft\.docx"):
        engine.recommend(about=tmp_path / "draft.docx")
    assert "in quotes" in cli("recommend", "--about", "glacier", "melt", "--corpus", topics).stderr
    lines = write_jsonl(tmp_path / "sets.jsonl", [{"about": ABSTRACT, "lens": "recent"}])
    refused = cli("recommend-many", lines, "--corpus", topics, status=2).stderr
    assert "line 1: Unknown field 'lens'. Did you mean lenses? Choose from: seeds," in refused
