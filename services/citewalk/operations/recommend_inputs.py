"""The papers and the text that a request for recommendations starts from, and what they lack."""

from dataclasses import dataclass, replace
from typing import Any

from citewalk._native import Deadline
from citewalk.core.errors import CitewalkError, InvalidInputError, NotFoundError
from citewalk.corpus.arrays import Numbers
from citewalk.corpus.view import View
from citewalk.methods.base import Method
from citewalk.operations.about import About, read_about
from citewalk.operations.messages.recommend import DEFAULT_METHOD, TRY_ABOUT, RecommendRequest
from citewalk.operations.ranking.seeds import ResolvedSeeds, named_works, resolve_seeds
from citewalk.operations.results.text_fit import poor_fit_notice


@dataclass(frozen=True)
class Inputs:
    """A request, with its papers found and its text read."""

    request: RecommendRequest
    seeds: ResolvedSeeds
    excluded: Numbers
    unlike: Numbers
    about: About
    notices: list[str]

    @classmethod
    def read(cls, view: View, request: RecommendRequest, deadline: Deadline) -> "Inputs":
        snapshot = view.snapshot
        seeds = resolve_seeds(
            view, request.seeds, request.weights, request.bibliographies, deadline
        )
        excluded, notices = named_works(
            snapshot, request.exclude, request.exclude_bibliographies or [], "Excluded", deadline
        )
        unlike, more_notices = named_works(
            snapshot,
            request.unlike,
            request.unlike_bibliographies or [],
            "Marked as unwanted",
            deadline,
        )
        notices = snapshot.notices + seeds.notices + notices + more_notices
        if not request.text:
            try:
                seeds.check_usable(snapshot)
            except NotFoundError as error:
                raise NotFoundError(f"{error} {TRY_ABOUT}") from None
            if any(map(_is_phrase, {*seeds.unknown} & {*request.seeds})):
                notices.append(TRY_ABOUT)
        about = read_about(snapshot, request.text)
        if about and not len(seeds.papers.numbers) and (poor := poor_fit_notice(view, about.text)):
            about = replace(about, notices=[*about.notices, poor])
        return cls(request, seeds, excluded, unlike, about, notices)

    @property
    def has_seeds(self) -> bool:
        return len(self.seeds.papers.numbers) > 0

    def too_little_for(
        self, method: Method[Any], lens: str, *, needs_seeds: bool
    ) -> CitewalkError | None:
        """Why there can be no list from this method or lens, if there cannot."""
        if not self.has_seeds and (needs_seeds or not method.uses_text):
            name = f"The {lens} lens" if lens else method.name
            other = "the best lens" if lens else DEFAULT_METHOD
            message = f"{name} needs seed papers. Add some, or use {other}, which reads text."
            if self.seeds.notices:
                return NotFoundError(" ".join(["No usable seed.", *self.seeds.notices, message]))
            return InvalidInputError(message)
        if not self.about and (method.needs == "text" or not self.has_seeds):
            return self.about.fault or InvalidInputError(
                f"{method.name} needs text about your work: a phrase, an abstract or a draft."
            )
        return None

    def notices_for(self, method: Method[Any]) -> list[str]:
        if not method.uses_text:
            is_explicit = bool(self.request.about and self.request.about.strip())
            ignored = f"{method.name} reads no text, so its list is from the seeds alone."
            return self.notices + [ignored] * is_explicit
        if self.about.fault:
            return [*self.notices, f"{self.about.fault} The list is from the seeds alone."]
        lost_seeds = not self.has_seeds and bool(self.seeds.notices or self.request.draft)
        alone = "With no usable seed, the list is from your text alone."
        return self.notices + self.about.notices + [alone] * lost_seeds


def _is_phrase(seed: str) -> bool:
    return " " in seed.strip() and not any(map(str.isdigit, seed))
