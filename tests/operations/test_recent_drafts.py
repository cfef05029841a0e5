"""How long a draft's text stays in memory."""

from unittest.mock import Mock

from citewalk.operations import recent_drafts


def test_a_draft_is_kept_until_its_timer_ends(monkeypatch):
    monkeypatch.setattr(recent_drafts, "Timer", timer := Mock())
    recent_drafts.forget()
    asked = ("Tides", "", "Moons flex.", "snapshot")
    first = recent_drafts.work_text(*asked)
    assert recent_drafts.work_text(*asked) is first
    [((seconds, expire), _)] = timer.call_args_list
    expire()
    assert recent_drafts.work_text(*asked) is not first
    assert (seconds, timer.return_value.start.call_count) == (30, 2)
    expire()
