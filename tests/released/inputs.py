"""The synthetic data that the released version stored in this folder's archives."""

SEED = "10.1234/seed"
CITERS = 450


def literature():
    """A paper with five pages of citers, which share its references."""
    references = [{"id": f"r{n}", "title": f"Reference {n}", "year": 1990} for n in range(5)]
    seed = {"id": "seed", "doi": SEED, "title": "The seed", "year": 2000}
    citers = [
        {"id": f"c{n}", "title": f"Citer {n}", "year": 2001, "references": ["seed", f"r{n % 5}"]}
        for n in range(CITERS)
    ]
    return [*references, seed | {"references": [it["id"] for it in references]}, *citers]
