"""`citewalk cite --apply`, by confidence and in a terminal."""

import os
import select
import signal
import subprocess

import pytest

import citewalk
from tests.support import word
from tests.support.applying import MOONS, TIDES, contents, corpus_in, latex, write
from tests.support.processes import CITEWALK, cli, cli_json

CLAIMS = [
    "Tides flood the salt marsh [?].",
    "Bees dance by magnetism [?].",
    "Moons have orbits [?].",
    "Zebras yodel [?].",
]


@pytest.fixture
def command(tmp_path_factory):
    return ["cite", "--corpus", corpus_in(tmp_path_factory.getbasetemp())]


def test_confidence_decides_and_a_summary_says_why(command, tmp_path):
    files = {"d.tex": latex(r"\input{one}"), "one.tex": "\n\n".join(CLAIMS)}
    write(tmp_path, files)
    command += ["d.tex", "--apply", "--min-confidence"]
    done = cli(*command, "1", cwd=tmp_path)
    assert done.stdout == ""
    assert "one.tex, line 1: left: the best confidence is 0." in done.stderr

    done = cli(*command, "0.02", cwd=tmp_path)
    assert f"+Tides flood the salt marsh \\cite{{{TIDES}}}." in done.stdout
    assert "one.tex, line 3: left: the likeliest paper, bees, is retracted." in done.stderr
    assert "Filled 2 of 4 gaps, with 2 new entries." in done.stderr
    assert contents(tmp_path).keys() == files.keys()

    report = cli_json(*command, "0.02", "--output", "out", cwd=tmp_path)
    assert [(it["file"], it["line"], it["keys"]) for it in report["gaps"]] == [
        ("one.tex", 1, [TIDES]),
        ("one.tex", 3, []),
        ("one.tex", 5, [MOONS]),
        ("one.tex", 7, []),
    ]
    assert sorted(report["files"]) == ["out/d.tex", "out/one.tex", "out/references.bib"]


def test_a_second_run_changes_nothing(tmp_path):
    """The first citation raises the confidence at the second gap past the threshold."""
    engine = citewalk.open()
    text = (
        "Co-citation measures the relationship between two documents, as Small showed [?].\n\n"
        "Author co-citation analysis maps the intellectual structure of a field [?].\n"
    )
    draft = write(tmp_path, {"d.md": text})
    first, second = (it.papers[0].confidence for it in engine.cite(draft).placeholders)
    report = engine.apply(draft, in_place=True, min_confidence=second + 1e-6)
    assert first > second
    assert all(it.keys for it in report.gaps)
    assert engine.apply(draft, in_place=True, min_confidence=second + 1e-6).files == []


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["d.txt", "--apply"], "Name it .md"),
        (["d.docx", "--apply"], "Add --output"),
        (["A claim [?].", "--apply"], "the file of a draft"),
        (["d.md", "--in-place"], "need --apply"),
        (["d.md", "--apply", "--in-place", "--output", "o"], "not both"),
    ],
)
def test_what_cannot_be_applied_gets_advice(command, tmp_path, arguments, advice):
    write(tmp_path, {"d.txt": "A [?].", "d.md": "", "d.docx": word.document(word.paragraph("A"))})
    assert advice in cli(*command, *arguments, cwd=tmp_path, status=2).stderr


def test_a_gap_is_shown_at_its_own_place(command, tmp_path):
    files = {"d.tex": latex(r"\input{one}"), "one.tex": f"\n{CLAIMS[0]}"}
    write(tmp_path, files | {"d.docx": word.document(word.paragraph(CLAIMS[0]))})
    assert cli(*command, "d.tex", cwd=tmp_path).stdout.startswith("one.tex, line 2: Tides")
    assert cli(*command, "d.docx", cwd=tmp_path).stdout.startswith("Paragraph 1: Tides")


def in_terminal(command, folder, answers):
    """Gives each answer at a prompt, or interrupts for None. Returns the status and the screen."""
    terminal, line = os.openpty()
    arguments = [*CITEWALK, *map(str, command), "d.md", "--apply", "--in-place", "-k", "1"]
    with subprocess.Popen(arguments, cwd=folder, stdin=line, stdout=line, stderr=line) as process:
        os.close(line)
        screen = b""
        try:
            while select.select([terminal], [], [], 60)[0] and (shown := _read(terminal)):
                screen += shown
                if screen.endswith(b"]: "):
                    if (answer := answers.pop(0)) is None:
                        process.send_signal(signal.SIGINT)
                    else:
                        os.write(terminal, f"{answer}\n".encode())
            return process.wait(60), screen.decode()
        finally:
            process.kill()
            os.close(terminal)


def _read(terminal):
    try:
        return os.read(terminal, 1 << 16)
    except OSError:  # The program has ended.
        return b""


def test_the_author_picks_in_a_terminal(command, tmp_path):
    claims = ["Tides of the salt marsh follow moons [?].", *CLAIMS[1:3], CLAIMS[0]]
    draft = write(tmp_path, {"d.md": "\n\n".join(claims)})
    status, screen = in_terminal(
        command, tmp_path, ["a 1", "2", "m", "2, 1", "1", "n", "", "1", "q"]
    )
    assert status == 0
    assert "Tides flood the salt marsh twice a day." in screen
    assert "This paper is retracted" in screen
    assert "Line 7: left: you stopped before it." in screen
    assert draft.read_text().split("\n\n")[1:] == [
        claims[0].replace("?", f"@{MOONS}; @{TIDES}"),
        claims[1],
        claims[2].replace("?", f"@{MOONS}"),
        claims[3],
    ]


def test_an_interrupt_writes_nothing(command, tmp_path):
    write(tmp_path, {"d.md": "\n\n".join(CLAIMS)})
    before = contents(tmp_path)
    status, screen = in_terminal(command, tmp_path, ["1", None])
    assert (status, contents(tmp_path)) == (130, before)
    assert "Traceback" not in screen
