"""A corpus with three planted subtopics, and some awkward papers."""

import random

TOPICS = {
    "coral reefs": "bleaching symbiont polyp lagoon spawning calcification",
    "glacier melt": "moraine crevasse albedo firn icefall ablation",
    "soil microbes": "rhizosphere humus fungal nitrogen mycelium compost",
}
HOSTILE = '<img src=x onerror="document.title=1"><b>Bold</b> $\\alpha$ & coral reefs'


def topical_papers():
    """Ids are the topic's first letter and a number. Papers cite only within their topic."""
    rng, papers = random.Random(0), []
    for topic, words in TOPICS.items():
        for number in range(40):
            own = rng.sample(words.split(), 3)
            cited = rng.sample(range(number), min(number, 11))
            papers.append(
                {
                    "id": f"{topic[0]}{number}",
                    "doi": f"10.1234/{topic[0]}{number}",
                    "title": f"On {topic}: {own[0]}, {own[1]} and {own[2]} at site {number}",
                    "abstract": f"We study {own[0]} in {topic}.",
                    "year": 2000 + number // 2,
                    "authors": [f"Kim {rng.choice(words.split()).title()}"],
                    "keywords": [topic, own[0]],
                    "references": [f"{topic[0]}{it}" for it in cited],
                }
            )
    twin = {"title": "Editorial remarks on the state of the field", "references": ["c1"]}
    return [
        *papers,
        twin | {"id": "twin1", "year": 2005, "authors": ["Lee One"]},
        twin | {"id": "twin2", "year": 2015, "authors": ["Max Two"]},
        {
            "id": 'odd"]&#=id',
            "doi": '10.1234/"><script>#?',
            "title": HOSTILE,
            "abstract": HOSTILE,
            "authors": ["<i>Nobody</i>"],
            "references": ["c1", "c2", "c3"],
        },
    ]
