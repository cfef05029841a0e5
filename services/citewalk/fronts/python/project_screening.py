"""Screening in a project: what to read next, from its decisions."""

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from citewalk.core.errors import NotFoundError
from citewalk.fronts.python.project_base import ProjectBase, ids_of
from citewalk.operations.messages.screen import DEFAULT_CONFIDENCE, DEFAULT_RECALL, Screening
from citewalk.project.decisions import Decision
from citewalk.project.shown import waiting_names

SCREENING = "screening"
"""The source of the papers that `next` gave. The stopping rule counts only these."""
_CHASED_FIRST = "These are from citation chasing, and come before the rest of the corpus."


class ProjectScreening(ProjectBase):
    def next(
        self, k: int = 1, *, recall: float = DEFAULT_RECALL, confidence: float = DEFAULT_CONFIDENCE
    ) -> Screening:
        """The undecided papers to read next, best first, with advice on when to stop."""
        recommender, decisions = self.recommender, self.decisions()
        screen = partial(
            recommender.screen,
            ids_of(decisions, "include"),
            ids_of(decisions, "exclude"),
            k,
            skipped=ids_of(decisions, "maybe"),
            about=self.topic,
            closed=self.uses_records,
            recall=recall,
            confidence=confidence,
        )
        # The papers that citation chasing found come first. A set of records has them already.
        pool = [] if self.uses_records else waiting_names(self.store.events(), decisions)
        found = None
        if pool:
            with suppress(NotFoundError):  # The corpus may have been changed.
                found = screen(pool=pool)
        if found and found.papers:
            found = replace(found, stopping=replace(found.stopping, message=_CHASED_FIRST))
        else:
            found = screen(order=screening_order(decisions))
        self._offer([it.id for it in found.papers], SCREENING)
        return replace(found, notices=[*self.take_notices(), *found.notices])


def screening_order(decisions: list[Decision]) -> list[str]:
    """A change of mind must not make stopping look safer.

    So an included paper counts from its inclusion, and an excluded one from when it was read.
    """
    screened = [it for it in decisions if it.source == SCREENING and it.decision != "maybe"]
    screened.sort(key=lambda it: it.time if it.decision == "include" else it.first_time)
    return ids_of(screened)
