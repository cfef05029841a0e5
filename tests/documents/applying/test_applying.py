"""Citations and entries that are written into a draft."""

import io
import json
import random
import zipfile
from pathlib import Path

import pytest
import yaml

from citewalk import InvalidInputError
from citewalk.documents.applying import apply_to_upload
from citewalk.documents.bibliography.readers import parse_bibliography
from citewalk.documents.manuscripts import manuscript_from_content, manuscript_from_text
from tests.support import word
from tests.support.applying import (
    KNOTS,
    MOONS,
    TIDES,
    cite,
    contents,
    exporter,
    latex,
    write,
)

OWN = "@article{smith, title = {Other work}, author = {Smith, A.}, year = 1990}\n"
FORMS = {
    ".tex": {
        r"\cite{?}": r"\cite{T,M}",
        r"\cite{}": r"\cite{T,M}",
        r"\citep[see][?]{smith, ?}": r"\citep[see][?]{smith, T, M}",
        r"\citet*{?,smith,??}": r"\citet*{T,smith,M}",
        r"\cite{?,?,?}": r"\cite{T,M}",
        "\\cite{smith,% old, ?,\n ?}": "\\cite{smith,% old, ?,\n T,M}",
        r"\autocites[1]{?}[2]{?}[3]{?}": r"\autocites[1]{T}[2]{M}",
        r"\volcite{2}[5]{?}": r"\volcite{2}[5]{T,M}",
        "[?]": r"\cite{T,M}",
        "[3, ?]": r"[3] \cite{T,M}",
        "[@?]": r"\cite{T,M}",
        r"[Citation needed] \citep{smith} \citet{smith} \citet{smith}": (
            r"\citep{T,M} \citep{smith} \citet{smith} \citet{smith}"
        ),
        "[?] x \\footcite{smith} % \\cite{a} \\cite{b}": (
            "\\footcite{T,M} x \\footcite{smith} % \\cite{a} \\cite{b}"
        ),
    },
    ".md": {
        "[@?]": "[@T; @M]",
        "[see @smith; @?, p. 3]": "[see @smith; @T; @M, p. 3]",
        "[-@?]": "[-@T; -@M]",
        "[@?; @?; @?]": "[@T; @M]",
        "[citation needed]": "[@T; @M]",
        r"\cite{?}": "[@T; @M]",
        r"\citep{smith,?}": r"\citep{smith,T,M}",
    },
    ".typ": {
        "@?": "@T @M",
        "@?[p. 3]": "@T @M[p. 3]",
        r"\[?\]": "@T @M",
        "[?]": "@T @M",
        "_word [?]_": "_word #cite(<T>) #cite(<M>)_",
        "[?]-like": "#cite(<T>) #cite(<M>)-like",
        '#cite(<?>, form: "prose")': '#cite(<T>, form: "prose") #cite(<M>, form: "prose")',
        "#box(cite(<?>))": "#box((cite(<T>) + cite(<M>)))",
        "#super[citation needed]": "#cite(<T>) #cite(<M>)",
    },
}


def uploaded(engine, name, text, *chosen, **bibliographies):
    content = text.encode() if isinstance(text, str) else text
    files = {
        it.replace("_", "."): data.encode() if isinstance(data, str) else data
        for it, data in bibliographies.items()
    }
    manuscript = manuscript_from_content(Path(name), content)
    papers = [it.split() for it in chosen]
    return apply_to_upload(manuscript, name, content, files, papers, exporter(engine))


def text_of(applied, name):
    return applied.files[Path(name)].decode()


def keys_in(content):
    return [it.key for it in parse_bibliography(content, "refs").entries]


@pytest.mark.parametrize(
    ("suffix", "old", "new"), [(suffix, *it) for suffix in FORMS for it in FORMS[suffix].items()]
)
def test_each_form_of_placeholder(engine, suffix, old, new):
    applied = uploaded(engine, f"d{suffix}", f"A claim {old} ends.\n", "tides moons", refs_bib=OWN)
    written = text_of(applied, f"d{suffix}").replace(TIDES, "T").replace(MOONS, "M")
    assert f"A claim {new} ends.\n" in written
    assert keys_in(applied.files[Path("refs.bib")]) == ["smith", TIDES, MOONS]


@pytest.mark.parametrize(
    ("name", "key", "marker"),
    [
        ("d.tex", "Müller:2019/a", r"\cite{Müller:2019/a}"),
        ("d.tex", "7", r"\cite{7}"),
        ("d.md", "q.2019.", "[@{q.2019.}]"),
        ("d.typ", "DBLP:a/b", '#cite(label("DBLP:a/b"))'),
    ],
)
def test_the_authors_key_is_kept(engine, name, key, marker):
    own = f"@article{{{key}, doi = {{10.1000/tides}}}}"
    applied = uploaded(engine, name, "A claim [?] ends.", "tides", refs_bib=own)
    assert f"A claim {marker} ends." in text_of(applied, name)
    assert list(applied.files) == [Path(name)]


def test_another_version_keeps_its_key(engine):
    own = "@misc{mine, eprint = {1601.00001}}"
    applied = uploaded(engine, "d.md", "Claim [?].", "glass", refs_bib=own)
    assert (applied.gaps[0].keys, applied.added) == ({"glass": "mine"}, [])


def test_a_key_is_never_twice_in_a_marker_and_a_paper_has_one_entry(engine):
    own = "@article{own, doi = {10.1000/tides}}"
    text = r"A \cite{own,?}. B \cite{own,?}. C [?][?]. D \citeauthor{own} [?]."
    chosen = ["tides", "tides moons moons", "moons", "moons", "tides"]
    applied = uploaded(engine, "d.tex", text, *chosen, refs_bib=own)
    assert text_of(applied, "d.tex").replace(MOONS, "M") == (
        r"A \cite{own,?}. B \cite{own,M}. C \cite{M}[?]. D \citeauthor{own} \cite{own}."
    )
    assert applied.gaps[0].problem == "that paper is already cited there"
    assert keys_in(applied.files[Path("refs.bib")]) == ["own", MOONS]
    assert not uploaded(engine, "d.typ", "A @own @?.", "tides", refs_bib=own).files


@pytest.mark.parametrize(
    ("name", "text", "own"),
    [
        ("d.tex", "A [?].", f"@book{{{TIDES.upper()}, title = {{Another}}}}"),
        ("d.tex", f"A [?], and \\cite{{{TIDES}}}.", OWN),
        ("d.typ", f"= Head <{TIDES}>\nA [?].", OWN),
    ],
)
def test_a_new_key_clashes_with_nothing(engine, name, text, own):
    assert uploaded(engine, name, text, "tides", refs_bib=own).added == [f"{TIDES}salt"]


def test_a_gap_in_a_typst_string_is_left(engine):
    applied = uploaded(engine, "d.typ", '#show: paper.with(abstract: "A claim [?].")', "tides")
    assert not applied.files
    assert "string" in applied.gaps[0].problem


BIBLIOGRAPHIES = {
    "r.bib": "% Caf\u00e9\n@book{smith, title = {Other}}",
    "r.json": '[\n\t{"id": "smith", "title": "Caf\u00e9", "type": "book"}\n]\n',
    "r.yaml": "---\nreferences:\n  - id: smith\n    title: Caf\u00e9\nnocite: x\n...\n",
    "r.ris": "TY  - BOOK\nID  - smith\nTI  - Caf\u00e9",
    "r.yml": "smith:\n  type: book\n  title: Caf\u00e9\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", BIBLIOGRAPHIES)
def test_a_bibliography_keeps_its_format_encoding_and_line_ends(engine, name, encoding):
    old = BIBLIOGRAPHIES[name].replace("\n", "\r\n")
    draft = "d.typ" if name == "r.yml" else "d.md"
    applied = uploaded(engine, draft, "A [?].", "knots", **{name: old.encode(encoding)})
    new = applied.files[Path(name)].decode(encoding)
    assert is_insertion(old, new)
    assert "\n" not in new.replace("\r\n", "")
    smith, knots = parse_bibliography(applied.files[Path(name)], name).entries
    assert (smith.key, knots.key, knots.venue) == ("smith", KNOTS, "Rope & Twine")
    if (name, encoding) == ("r.ris", "cp1252"):
        assert "lacks ą Ł ễ" in applied.notices[0]
    else:
        assert knots.authors == ["Dąbrowska-Nguyễn, Łucja"]


def is_insertion(old, new):
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    return new.endswith(old[same:])


@pytest.mark.parametrize("old", ["", "[]", '{"items": [{"id": "a", "title": "]"}], "b": []}'])
def test_json_of_any_shape_stays_json(engine, old):
    found = json.loads(text_of(uploaded(engine, "d.md", "A [?].", "tides", r_json=old), "r.json"))
    assert (found["items"] if isinstance(found, dict) else found)[-1]["id"] == TIDES


def test_references_in_the_front_matter(engine):
    text = "---\nreferences:\n- id: own\n  DOI: 10.1000/tides\n  title: Tides of the salt marsh\n"
    applied = uploaded(engine, "d.md", f"{text}title: T\n---\nA [?].\n", "tides moons")
    _, front, body = text_of(applied, "d.md").split("---\n")
    assert [it["id"] for it in yaml.safe_load(front)["references"]] == ["own", MOONS]
    assert (body, len(applied.files)) == (f"A [@own; @{MOONS}].\n", 1)


def test_thebibliography_gets_items(engine):
    items = "\\bibitem{1} A. Quill. Tides of the salt marsh. Marsh Letters, 2019.\n"
    body = "A [?].\n\\begin{thebibliography}{9}\n%s\\end{thebibliography}"
    applied = uploaded(engine, "d.tex", latex(body % items), "tides moons")
    items += f"\n\\bibitem{{{MOONS}}}\nBo Reed.\n\\newblock Moons and their orbits.\n"
    expected = body.replace("[?]", f"\\cite{{1,{MOONS}}}") % f"{items}\\newblock 2020.\n"
    assert applied.files == {Path("d.tex"): latex(expected).encode()}


@pytest.mark.parametrize(
    "others",
    [
        {},
        {"d.bbl": "\\begin{thebibliography}{9}\\bibitem{smith} Other.\\end{thebibliography}"},
        {"refs.bib": b"\x00\x01\x02" * 50},
    ],
)
def test_a_bibliography_that_cannot_take_entries_loses_nothing(engine, tmp_path, others):
    draft = write(tmp_path, {"d.tex": r"A [?], \cite{smith} [?]. \bibliography{refs}", **others})
    before = contents(tmp_path)
    report = cite(engine, draft, "tides", "")
    assert "the new entries are in" in report.notices[-1]
    assert cite(engine, draft, "tides").added == []
    after = contents(tmp_path)
    assert keys_in(after.pop("citewalk-additions.bib")) == [TIDES]
    assert after.keys() == {*before, "d.tex.bak", "d.tex.bak.1"}
    assert all(after[it] == before[it] for it in others)


def test_a_named_file_is_made_if_nothing_is_cited_yet(engine, tmp_path):
    cite(engine, write(tmp_path, {"d.tex": r"A [?]. \bibliography{bib/refs}"}), "tides")
    assert keys_in((tmp_path / "bib/refs.bib").read_bytes()) == [TIDES]


def test_a_given_bibliography_counts_if_the_draft_cites_from_it(engine, tmp_path):
    draft = write(tmp_path, {"d.md": "A [@smith] b [?].\n", "lib.bib": OWN, "seeds.bib": ""})
    cite(engine, draft, "tides", in_place=True, seeds=[tmp_path / "lib.bib"])
    assert draft.read_text() == f"A [@smith] b [@{TIDES}].\n"
    assert keys_in((tmp_path / "lib.bib").read_bytes()) == ["smith", TIDES]


def test_a_chapter_adds_to_its_main_files_bibliography(engine, tmp_path):
    main = latex(f"\\input{{ch/one}}\\citep{{{TIDES}}}\\bibliography{{refs}}")
    files = {"ch/one.tex": "% !TEX root = ../main.tex\nA [?].", "main.tex": main, "refs.bib": OWN}
    cite(engine, write(tmp_path, files), "tides")
    assert (tmp_path / "ch/one.tex").read_text().endswith(f"A \\citep{{{TIDES}salt}}.")
    assert keys_in((tmp_path / "refs.bib").read_bytes()) == ["smith", f"{TIDES}salt"]


def test_pasted_text(engine):
    def pasted(text, name="draft"):
        manuscript = manuscript_from_text(text)
        return apply_to_upload(manuscript, name, text.encode(), {}, [["tides"]], exporter(engine))

    assert text_of(pasted(r"A \cite{?}."), "draft.tex") == f"A \\cite{{{TIDES}}}."
    assert text_of(pasted("# T\n\nA [?]."), "draft.md").startswith("---\nbibliography: references")
    assert text_of(pasted("A [?].", "../a.typ"), "a.typ") == f"A @{TIDES}."
    with pytest.raises(InvalidInputError, match="plain text"):
        pasted("A [?].")


def test_word_gets_comments_and_a_ris_file(engine, tmp_path):
    body = word.paragraph("Rope holds [?]."), word.paragraph("Moons have orbits [?].")
    draft = write(tmp_path, {"d.docx": word.document(*body)})
    cite(engine, draft, "tides", "", output=tmp_path / "out")
    copy = contents(tmp_path / "out")
    comments = zipfile.ZipFile(io.BytesIO(copy["d.docx"])).read("word/comments.xml").decode()
    assert "Quill (2019). Tides of the salt marsh. Marsh Letters. https://doi.org/10." in comments
    assert "Reed (2020). Moons" in comments.partition("No paper was chosen. Candidates:")[2]
    assert {TIDES, MOONS} <= set(keys_in(copy["d.ris"]))
    assert cite(engine, tmp_path / "out/d.docx", "tides", "").files == []


@pytest.mark.parametrize("seed", range(30))
def test_every_other_byte_stays(engine, seed):
    rng = random.Random(seed)
    suffix, marker, comment, naming = rng.choice(
        [
            (".tex", r"\cite{%s}", "% old [?]\n", r"\bibliography{refs}"),
            (".Rnw", r"\cite{%s}", "\n<<>>=\nx[?]\n@\n", r"\bibliography{refs}"),
            (".qmd", "[@%s]", "<!-- [?] -->", "---\nbibliography: refs.bib\n---\n"),
            (".typ", "@%s", "/* @? */", '#bibliography("refs.bib")'),
        ]
    )
    encoding = rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"])
    words = ["café", "\u2014", "word.", "x\t", "a\n", "b\r\n", "c \r\n\r\n", "d\u00a0", comment]
    words += ["\U0001f600", "e\u0301", "\ufdd0", "\u2028"] * encoding.startswith("utf")
    old, new, chosen = [naming, "é"], [naming, "é"], []
    for _ in range(rng.randrange(1, 9)):
        prose = f"Start {' '.join(rng.choices(words, k=rng.randrange(9)))} end"
        gap = rng.choice([marker % "?", "[?]", "[citation needed]"])
        chosen.append(rng.choice(["tides", "moons", ""]) if chosen else "tides")
        key = {"tides": TIDES, "moons": MOONS}.get(chosen[-1])
        old += [prose, gap]
        new += [prose, marker % key if key else gap]
    before, after = (" ".join(it).replace("\n é", "\né").encode(encoding) for it in (old, new))
    own = f"% é\n{OWN}".encode(encoding)
    applied = uploaded(engine, f"d{suffix}", before, *chosen, refs_bib=own)
    assert applied.files[Path(f"d{suffix}")] == after
    assert applied.files[Path("refs.bib")].startswith(own)
