"""Plants faults in a draft, by swapping and removing its markers."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.prose.drafts import Draft
from citewalk.methods.prose.sentences import Marker, Sentence

_LEADS_TO_MARKER = re.compile(
    r"(?:^|[(\[,;:]|\b(?:in|by|of|from|to|see|and|with|as|following|follow|like|al\.?|g\.|cf\.|on"
    r"|also|than|that|unlike|refs?\.?|while|example|using|use))\s*$",
    re.IGNORECASE,
)
_REMAINS = re.compile(r"et\.? al|\b(?:19|20)\d\d[a-z]?\b|[(\[] ?[,;)\]]|[,;] ?[)\]]|\[\d| [.,;]")


def swapped(
    draft: Draft, rate: float, strangers: Sequence[int], rng: random.Random
) -> tuple[Draft, set[object]]:
    """Swaps citations for one of the strangers, or without any for another of its references.

    Each fault is its sentence's place, its marker's offset and its new paper.
    """
    references, faults, sentences = list(draft.references), set[object](), []
    for number, it in enumerate(draft.sentences):
        others = [place for place in range(len(draft.references)) if place not in it.papers]
        markers = []
        for offset, cited in it.markers:
            places = list(cited)
            for at in range(len(cited)):
                if others and rng.random() < rate:
                    references += [rng.choice(strangers)] if strangers else []
                    places[at] = len(references) - 1 if strangers else rng.choice(others)
                    faults.add((number, offset, references[places[at]]))
                    others = [other for other in others if other != places[at]]
            markers.append(Marker(offset, tuple(places)))
        sentences.append(replace(it, markers=markers))
    return Draft(sentences, references), faults


def stripped(draft: Draft, rate: float, rng: random.Random) -> tuple[Draft, set[object]]:
    """Takes every marker from some sentences, and gives their places.

    Only a sentence that reads well without them is chosen, yet `rate` is a share of all.
    """
    cited = [place for place, it in enumerate(draft.sentences) if it.markers]
    able = [place for place in cited if leaves_no_trace(draft.sentences[place])]
    chosen = {place for place in able if rng.random() < rate * len(cited) / len(able)}
    sentences = [
        replace(it, markers=[]) if place in chosen else it
        for place, it in enumerate(draft.sentences)
    ]
    return Draft(sentences, draft.references), {*chosen}


def leaves_no_trace(sentence: Sentence) -> bool:
    """False for "as shown in [3]" and "Smith (2020) found", which need their markers."""
    befores = (sentence.text[: it.offset - sentence.start] for it in sentence.markers)
    return not (_REMAINS.search(sentence.text) or any(map(_LEADS_TO_MARKER.search, befores)))
