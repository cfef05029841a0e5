"""Reads a project's history and its spreadsheet, and the spreadsheet that a history gives."""

from citewalk.project.decisions import Decisions
from citewalk.project.history import parse_history
from citewalk.project.sheet import SheetWriter
from citewalk.project.sheet_edits import Edits
from citewalk.project.sheet_rows import read_sheet
from tests.support.processes import ROOT

_FOLDER = ROOT / "tests/project/keeping/version_1"
HISTORY, SHEET = ((_FOLDER / it).read_bytes() for it in ("history.jsonl", "decisions.csv"))
SEEDS = [HISTORY, SHEET, b"doi;decision;note;mine\n10.1000/x;yes;'=1;2\n"]


def read(data):
    is_history = data.startswith(b"{")
    events = parse_history(data if is_history else HISTORY)[0]
    decisions = Decisions(events)
    written = SheetWriter().content(decisions, {}, ",", [])
    Edits(read_sheet(written if is_history else data).rows, events, decisions)
