"""The audit's checks of prose, on a synthetic corpus in which each paper has its own words."""

import random

import pytest
from msgspec.structs import replace

from citewalk import Bibliography, Entry
from citewalk._native import Deadline
from citewalk.core.errors import DeadlineExceededError
from citewalk.methods.prose.checks import bundled
from citewalk.methods.prose.sentences import Marker, sentences_of
from citewalk.operations.audit import audit, prose
from citewalk.operations.messages.audit import AuditRequest, DraftMarker, DraftParagraph
from tests.support.corpora import engine_for, snapshot_for
from tests.support.literature import WORDS, context

PAPERS = 24
OWN = [WORDS[6 * number : 6 * number + 6] for number in range(PAPERS + 1)]
BARE = PAPERS
"""The corpus has only this paper's title."""
CITED = 20
FIELD = "moon"
"""The papers that the draft cites have this word, as papers of one field would."""
FILLER = DraftParagraph(text=" ".join(f"We saw x{number}." for number in range(600)))
"""It gives the draft the vocabulary of an article, since an excerpt is judged more leniently."""
CLAIM = "Several previous studies have recently shown that {} is widely known"


def about(number):
    return " ".join(OWN[number])


def corpus_records(with_sentences):
    rng = random.Random(0)
    papers = [
        {"id": f"p{it}", "title": " ".join(OWN[it][:4]), "year": 2000, "doi": f"10.1000/p{it}"}
        for it in range(PAPERS + 1)
    ]
    for number, paper in enumerate(papers[:PAPERS]):
        paper["abstract"] = " ".join(rng.choices(OWN[number], k=50) + [FIELD] * (number < CITED))
    contexts = []
    for number in range(40):
        cited = rng.sample(range(PAPERS), 4)
        names = [f"p{it}" for it in cited]
        papers.append({"id": f"c{number}", "title": "Survey", "year": 2010, "references": names})
        contexts += [
            context(f"c{number}", f"p{it}", "Much came first", about(it), "too", "More came later")
            for it in cited
        ]
    return papers, contexts * with_sentences


@pytest.fixture(scope="module", params=[True, False], ids=["sentences", "abstracts"])
def snapshot(request, tmp_path_factory):
    papers, contexts = corpus_records(request.param)
    return snapshot_for(tmp_path_factory.mktemp("prose") / "corpus", papers, contexts=contexts)


def citing(subject, cited, line=1):
    text = f"The {FIELD} has {about(subject)}."
    marker = DraftMarker(offset=len(text) - 1, entries=[cited], line=line + 1)
    return DraftParagraph(text=text, file="draft.tex", line=line, markers=[marker])


def audited(snapshot, *paragraphs, deadline=None, checks=("misfit", "uncited")):
    """The paragraphs follow sound ones, which cite each of the first papers."""
    entries = [Entry(key=f"k{it}", id=f"p{it}") for it in range(PAPERS + 1)]
    request = AuditRequest(
        bibliographies=[Bibliography(entries=entries)],
        paragraphs=[FILLER, *(citing(it, it) for it in range(CITED)), *paragraphs],
        checks=list(checks),
        k=0,
    )
    return audit(snapshot, request, deadline or Deadline())


def claim(text, heading="Introduction", **fields):
    return DraftParagraph(text=text, file="draft.tex", line=70, heading=heading, **fields)


def test_a_sound_draft_has_no_finding(snapshot):
    assert audited(snapshot, citing(3, 3)).findings == []


@pytest.mark.parametrize("wrong", [7, 22], ids=["cited elsewhere", "foreign"])
def test_a_slipped_key_is_found_with_the_reference_that_was_meant(snapshot, wrong):
    [found] = audited(snapshot, citing(3, wrong, line=50)).findings
    assert (found.kind, found.key, found.file, found.line) == (
        "misfit",
        f"k{wrong}",
        "draft.tex",
        51,
    )
    assert found.subject == citing(3, 3).text
    assert [it.id for it in found.papers] == [f"p{wrong}", "p3"]
    assert "Your reference k3," in found.remedy
    assert ("Elsewhere" in found.evidence) == (wrong < CITED)


def test_a_paper_that_is_only_a_title_is_not_judged(snapshot):
    assert audited(snapshot, citing(3, BARE)).findings == []


def test_an_entry_that_the_request_lacks_is_passed_over(snapshot):
    assert audited(snapshot, citing(3, 999), citing(3, -1)).findings == []


def test_a_claim_is_found_with_its_likeliest_paper(snapshot):
    text = CLAIM.format(about(22)) + "."
    [found] = audited(snapshot, claim(text)).findings
    assert (found.kind, found.file, found.line, found.subject) == ("uncited", "draft.tex", 70, text)
    assert found.papers[0].id == "p22"
    assert "\u201cSeveral previous studies\u201d" in found.evidence


@pytest.mark.parametrize(
    "paragraph",
    [
        claim(CLAIM.format(about(22))),
        claim(f"Figure 2: A map. {CLAIM.format(about(22))}."),
        claim(f"{CLAIM.format(about(22))}, as we found."),
        claim(f"{CLAIM.format(about(22))} (Table 1)."),
        claim(f"{CLAIM.format(about(22))}.", heading="Acknowledgements"),
        claim(f"{CLAIM.format(about(22))}.", markers=[DraftMarker(offset=7)]),
        claim(
            f"{CLAIM.format(about(22))}. {about(22).capitalize()}.",
            markers=[DraftMarker(offset=len(CLAIM.format(about(22))) + 10, entries=[22])],
        ),
    ],
    ids=["heading", "caption", "own", "own table", "thanks", "placeholder", "covered"],
)
def test_what_needs_no_citation_is_not_raised(snapshot, paragraph):
    assert audited(snapshot, paragraph).findings == []


def test_a_citation_of_something_else_does_not_cover_a_claim(snapshot):
    first = citing(3, 3)
    text = f"{first.text} {CLAIM.format(about(22))}."
    assert [it.kind for it in audited(snapshot, claim(text, markers=first.markers)).findings] == [
        "uncited"
    ]


def test_by_default_only_the_surest_misfits_are_reported(snapshot, monkeypatch):
    faults = citing(3, 7), claim(CLAIM.format(about(22)) + ".")

    def kinds(strict_threshold, *checks):
        model = replace(bundled()["misfit"], strict_threshold=strict_threshold)
        monkeypatch.setattr(prose, "bundled", lambda: bundled() | {"misfit": model})
        return [it.kind for it in audited(snapshot, *faults, checks=checks).findings]

    assert bundled()["misfit"].threshold < bundled()["misfit"].strict_threshold < 99
    assert kinds(bundled()["misfit"].threshold) == ["misfit"]
    assert kinds(99) == []
    assert kinds(99, "misfit") == ["misfit"]
    assert kinds(99, "uncited") == ["uncited"]


def test_a_long_draft_is_cut_short_with_a_notice(snapshot, monkeypatch):
    monkeypatch.setattr(prose, "MOST_CITATIONS", CITED + 3)
    monkeypatch.setattr(prose, "MOST_FINDINGS", 2)
    found = audited(snapshot, *(citing(it, it + 10) for it in range(6)))
    assert len(found.findings) == 2
    assert prose.TOO_LONG in found.notices
    assert "Of 3 citations that fit badly, the 2 likeliest are shown." in found.notices


def test_the_deadline_is_checked(snapshot):
    request = AuditRequest(paragraphs=[claim("Text.")], checks=["uncited"])
    with pytest.raises(DeadlineExceededError):
        prose.findings(snapshot, request, [], Deadline(0))


def test_odd_paragraphs_do_no_harm(snapshot):
    texts = ["", " ", ".", "[?]", "\u0130\u00df " * 900, "Unheard zzz qqq xxx yyy vvv."]
    ends = [claim(it, markers=[DraftMarker(offset=len(it), entries=[3])]) for it in texts]
    assert audited(snapshot, *map(claim, texts), *ends).findings == []


def test_markers_go_to_their_sentences():
    text = "Tides rise. Dust falls. showed that ice melts."
    markers = [Marker(11, (1,)), Marker(24, (2,))]
    assert [(it.text, it.papers) for it in sentences_of(text, markers, 0, "")] == [
        ("Tides rise.", {1}),
        ("Dust falls.", set()),
        ("showed that ice melts.", {2}),
    ]


def test_a_latex_draft_has_its_findings_at_their_lines(tmp_path):
    papers, contexts = corpus_records(with_sentences=True)
    engine = engine_for(tmp_path / "corpus", papers, contexts=contexts)
    entries = (f"@article{{k{it}, doi={{10.1000/p{it}}}}}\n" for it in range(CITED))
    (tmp_path / "refs.bib").write_text("".join(entries))
    lines = [f"{about(it).capitalize()} \\cite{{k{it}}}." for it in range(CITED)]
    lines += [f"{about(3).capitalize()} \\cite{{k7}}.", "", CLAIM.format(about(22)) + "."]
    (tmp_path / "draft.tex").write_text("\n".join([*lines, "\\bibliography{refs}"]))
    found = engine.audit(tmp_path / "draft.tex", checks=["misfit", "uncited"], k=0).findings
    assert [(it.kind, it.key, it.line) for it in found] == [
        ("misfit", "k7", 21),
        ("uncited", "", 23),
    ]
