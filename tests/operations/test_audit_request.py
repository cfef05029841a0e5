"""What a manuscript in each format tells an audit about its citations."""

from pathlib import Path

import pytest

from citewalk.operations.audit_request import audit_request
from citewalk.operations.messages.audit import AuditRequest

BIB = "".join(
    f"@article{{{key}, title={{On the {key} of graphs}}, author={{Ann Lee}}, year=2001}}\n"
    for key in ("walks", "cuts", "flows")
)


def request_of(folder: Path, name: str, draft: str, bib: str = BIB) -> AuditRequest:
    (folder / "refs.bib").write_text(bib)
    (folder / name).write_text(draft)
    return audit_request(folder / name, [], {})


def markers_of(request: AuditRequest) -> list[tuple[str, int | None, list[int]]]:
    """The word before each marker, its line and its entries."""
    return [
        (it.text[: marker.offset].rstrip().rpartition(" ")[2], marker.line, marker.entries)
        for it in request.paragraphs
        for marker in it.markers
    ]


KEYED = {
    "a.tex": "\\section{One}\\bibliography{refs}\n\nWalks  \\emph{mix}~\\citep[see][]{cuts,\n"
    "walks} fast (as $x$ grows \\cite{lost}, too).\nWe follow \\citet{flows} here\n"
    "and there \\cite{?}.\\nocite{cuts}\n",
    "a.md": "---\nbibliography: refs.bib\n---\n"
    "Walks  *mix* [see @cuts; @walks] fast\n(as $x$ grows [@lost], too).\n"
    "We follow @flows here\nand [there](https://x.org) [?].\n",
    "a.typ": '#bibliography("refs.bib")\n\nWalks  _mix_ @cuts @walks fast\n'
    "(as $x$ grows @lost, too).\nWe follow #cite(<flows>) here\nand there [?].\n",
}


@pytest.mark.parametrize("name", KEYED)
def test_keyed_markers_have_their_place_line_and_entries(tmp_path: Path, name: str) -> None:
    first = 4 if name == "a.md" else 3
    assert markers_of(request_of(tmp_path, name, KEYED[name])) == [
        ("mix", first, [1, 0]),
        ("grows", first + 1, []),
        ("follow", first + 2, [2]),
        ("there", first + 3, []),
    ]
