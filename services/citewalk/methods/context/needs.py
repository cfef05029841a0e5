"""The refusal of a method that learns from citing sentences, on a corpus that has none."""

from citewalk.core.errors import InvalidInputError
from citewalk.corpus.view import View


def check_has_contexts(view: View, method: str) -> None:
    if not len(view.snapshot.text.texts.cited):
        raise InvalidInputError(
            f"{method} needs citation contexts, and this corpus has none. Import full texts or "
            "citing sentences, or choose the method context-fusion or bm25, which need none."
        )
