"""A synthetic corpus with text and contexts, in made-up words that stemming leaves alone."""

import random
from itertools import product

WORDS = ["".join(letters) + "k" for letters in product("bdfgmp", "aou", "nrtvz", "aou")]


def context(citing, cited, earlier, before, after, later, marker="(Secret, 2001)"):
    sentence = f"{before} {marker} {after}."
    first = len(earlier) + 2
    start = first + len(before) + 1
    return {
        "citing": citing,
        "cited": cited,
        "text": f"{earlier}. {sentence} {later}.",
        "start": start,
        "end": start + len(marker),
        "sentence": [first, first + len(sentence)],
        "markers": [[start, start + len(marker)]],
    }


def random_literature(seed, count=150, citing=50):
    """Each paper has a few words of its own, which the papers that cite it tend to use."""
    rng = random.Random(seed)
    own = {f"p{number}": rng.sample(WORDS, 5) for number in range(count)}
    names = list(own)

    def prose(paper, length):
        common = rng.choices(WORDS, [1 / (1 + rank) for rank in range(len(WORDS))], k=length)
        return " ".join(rng.choice(own[paper]) if rng.random() < 0.4 else it for it in common)

    papers, contexts = [], []
    for number, name in enumerate(names):
        paper = {"id": name, "title": prose(name, 5), "year": 1990 + number // 10, "references": []}
        paper["authors"] = [f"a{rng.randrange(40)}"]
        if number >= count - citing:
            cited = rng.choices(names[:number], [1 / (3 + it) for it in range(number)], k=14)
            paper["references"] = sorted(set(cited))
            paper["abstract"] = " ".join(prose(it, 4) for it in [name, *cited[:8]])
            for target in cited:
                texts = [prose(name, 4), prose(target, 6), prose(target, 2), prose(name, 4)]
                contexts.append(context(name, target, *texts))
                if rng.random() < 0.15:
                    contexts.append(context(name, rng.choice(paper["references"]), *texts))
        papers.append(paper)
    return papers, list({str(it): it for it in contexts}.values())


def parts(row):
    """The words before the sentence, before the marker, after it, and after the sentence."""
    text, (first, last) = row["text"], row["sentence"]
    cuts = text[:first], text[first : row["start"]], text[row["end"] : last], text[last:]
    return [cut.replace(".", " ").split() for cut in cuts]


def as_query(row):
    """Quotation marks open the sentence, since a capital would make its first word a name."""
    earlier, before, after, later = (" ".join(part) for part in parts(row))
    return f'{earlier.capitalize()}. "{before} [?] {after}." {later.capitalize()}.'
