"""Screening in a project: what to read next, from its decisions."""

from msgspec.structs import replace

from citewalk.fronts.python.project_base import ProjectBase, ids_of
from citewalk.operations.messages.screen import DEFAULT_CONFIDENCE, DEFAULT_RECALL, Screening
from citewalk.project.decisions import Decision

SCREENING = "screening"
"""The source of the papers that `next` gave. The stopping rule counts only these."""


class ProjectScreening(ProjectBase):
    def next(
        self, k: int = 1, *, recall: float = DEFAULT_RECALL, confidence: float = DEFAULT_CONFIDENCE
    ) -> Screening:
        """The undecided papers to read next, best first, with advice on when to stop."""
        recommender, decisions = self.recommender, self.decisions()
        found = recommender.screen(
            ids_of(decisions, "include"),
            ids_of(decisions, "exclude"),
            k,
            skipped=ids_of(decisions, "maybe"),
            about=self.topic,
            closed=self.uses_records,
            order=screening_order(decisions),
            recall=recall,
            confidence=confidence,
        )
        self.offer([it.id for it in found.papers], SCREENING)
        return replace(found, notices=[*self.take_notices(), *found.notices])


def screening_order(decisions: list[Decision]) -> list[str]:
    """A change of mind must not make stopping look safer.

    So an included paper counts from its inclusion, and an excluded one from when it was read.
    """
    screened = [it for it in decisions if it.source == SCREENING and it.decision != "maybe"]
    screened.sort(key=lambda it: it.time if it.decision == "include" else it.first_time)
    return ids_of(screened)
