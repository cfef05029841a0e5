"""The works that a request for screening names."""

from dataclasses import dataclass

import numpy as np

from citewalk._native import Deadline
from citewalk.core.entry import Bibliography
from citewalk.core.errors import NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Mask, Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.operations.messages.screen import ScreenRequest
from citewalk.operations.ranking.seeds import named_works


@dataclass(frozen=True)
class Decisions:
    """Each work is the number of its published version. No work has two decisions."""

    included: Numbers
    excluded: Numbers
    skipped: Numbers
    is_record: Mask
    """For each paper of the corpus, whether it is one of the works to be screened."""
    has_pool: bool
    notices: list[str]

    @classmethod
    def read(cls, snapshot: Snapshot, request: ScreenRequest, deadline: Deadline) -> "Decisions":
        notices: list[str] = []

        def works(names: list[str], files: list[Bibliography], called: str) -> Numbers:
            papers, more = named_works(snapshot, names, files, called, deadline)
            notices.extend(more)
            return np.unique(snapshot.works[papers])

        included = works(request.included, request.included_bibliographies, "Included")
        excluded = works(request.excluded, request.excluded_bibliographies, "Excluded")
        skipped = works(request.skipped, request.skipped_bibliographies, "Skipped")
        if len(both := np.intersect1d(included, excluded)):
            notices.append(
                "Both included and excluded, perhaps in different versions, and taken as "
                f"included: {some_of(snapshot.ids.take(both))}."
            )
        excluded = np.setdiff1d(excluded, included)
        skipped = np.setdiff1d(skipped, np.append(included, excluded))

        is_record = np.zeros(snapshot.size, bool)
        if has_pool := bool(request.pool or request.pool_bibliographies):
            is_record[works(request.pool, request.pool_bibliographies, "In the pool")] = True
            if not is_record.any():
                raise NotFoundError(" ".join(["No paper of the pool was found.", *notices]))
        else:
            is_record[snapshot.works] = True
        return cls(included, excluded, skipped, is_record, has_pool, notices)

    def is_open(self) -> Mask:
        """For each paper of the corpus, whether it is a record that may be listed."""
        is_open = self.is_record.copy()
        is_open[np.concatenate([self.included, self.excluded, self.skipped])] = False
        return is_open
