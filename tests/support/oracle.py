"""The methods again, from their definitions, with dense matrices and none of citewalk's code."""

import numpy as np

FIELDS = {"a": "authors", "v": "venue", "k": "keywords", "o": "outside"}


def day(paper):
    return paper.get("date") or (f"{paper['year']}-12-31" if paper.get("year") else None)


def in_view(papers, as_of):
    if as_of is None:
        return papers
    query = next(paper for paper in papers if paper["id"] == as_of)

    def is_later(paper):
        cites_it = as_of in paper["references"] and paper["id"] not in query["references"]
        return cites_it or day(paper) > day(query)

    return [p for p in papers if day(p) and p is not query and not is_later(p)]


def citation_matrix(papers):
    matrix = np.array([[b["id"] in a["references"] for b in papers] for a in papers], float)
    np.fill_diagonal(matrix, 0)
    return matrix


def entity_matrix(papers, letter):
    values = [paper[FIELDS[letter]] or [] for paper in papers]
    sets = [{value} if isinstance(value, str) else set(value) for value in values]
    names = sorted(set().union(*sets))
    return np.array([[name in own for name in names] for own in sets], float)


def by_column(matrix):
    totals = matrix.sum(axis=0)
    return matrix / np.where(totals, totals, 1)


def walk(step, restart):
    return np.linalg.solve(np.eye(len(restart)) - step, restart)


def scores(papers, weights, method, as_of=None, **params):
    """Every score but the seeds', by id."""
    ids = {paper["id"] for paper in papers}
    papers = [it | {"outside": set(it["references"]) - ids} for it in in_view(papers, as_of)]
    if method == "locrank" or method.endswith("-local"):
        cites = citation_matrix(papers)
        is_seed = np.array([paper["id"] in weights for paper in papers])
        near = is_seed | ((cites + cites.T) @ is_seed > 0)
        papers = [paper for paper, keep in zip(papers, near, strict=True) if keep]
        method = method.removesuffix("-local").replace("locrank", "paperrank")
    seeds = np.array([weights.get(paper["id"], 0.0) for paper in papers])
    values = _scores(papers, seeds * np.count_nonzero(seeds) / seeds.sum(), method, **params)
    return {
        paper["id"]: value
        for paper, value in zip(papers, values, strict=True)
        if abs(value) > 1e-14 and paper["id"] not in weights
    }


def _scores(papers, seeds, method, damping=0.85, alpha=0.65, beta=0.2, neighbours=50):
    cites = citation_matrix(papers)
    along_links = by_column(np.maximum(cites, cites.T))
    restart = seeds / seeds.sum()
    if method == "paperrank":
        return walk(damping * along_links, (1 - damping) * restart)
    if method.startswith("c+"):
        has = entity_matrix(papers, method[2])
        step = alpha * along_links + beta * by_column(has) @ by_column(has.T)
        return walk(step, (1 - alpha - beta) * restart)
    if method == "cocitation":
        return cites.T @ cites @ seeds
    if method == "cocoupling":
        outside = entity_matrix(papers, "o")
        return (cites @ cites.T + outside @ outside.T) @ seeds
    if method.startswith("path"):
        path = method.split("-")[1]
        has = {"pcip": cites, "pcop": cites.T}.get(path)
        has = entity_matrix(papers, path[1]) if has is None else has
        paths = has @ has.T
        if method.startswith("pathsim"):
            paths = 2 * paths / np.maximum(np.add.outer(paths.diagonal(), paths.diagonal()), 1)
        return paths @ restart
    if method == "logavk":
        return _logavk(papers, seeds, damping)
    assert method == "cf"
    cosines = cites @ seeds / np.sqrt(np.maximum(cites.sum(axis=1), 1)) / np.linalg.norm(seeds)
    last = np.sort(cosines)[::-1][:neighbours][-1]
    return cites.T @ np.where(cosines >= last - 1e-12, cosines, 0)


def _logavk(papers, seeds, damping):
    authors, venues, keywords = (entity_matrix(papers, letter) for letter in "avk")
    means = []
    for has, groups in ((authors, authors), (venues, authors.T @ venues > 0), (keywords, keywords)):
        shared = groups.T.astype(float) @ groups
        np.fill_diagonal(shared, 0)
        restart = seeds @ has / np.maximum((seeds > 0) @ has, 1)
        ranks = walk(damping * by_column(shared), (1 - damping) * restart / (restart.sum() or 1))
        means.append(np.maximum(has @ ranks / np.maximum(has.sum(axis=1), 1), 1e-12))
    return np.where(np.max(means, axis=0) > 1e-12, np.log(means).sum(axis=0), 0)
