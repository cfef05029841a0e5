"""The paper's figures, on the evaluated corpus."""

import numpy as np
from matplotlib.axes import Axes

from citewalk.evaluation.report.page import Figure
from citewalk.evaluation.report.plots import COLOURS, MOST_LINES, draw_lines, grid
from citewalk.evaluation.seeds.relevance import CUTOFFS, KINDS
from citewalk.evaluation.seeds.results import Results
from citewalk.evaluation.seeds.slices import LOW_DELTA, RELEVANCE_SLICES, Slice
from citewalk.evaluation.seeds.summary import MOST_PROJ_DEGREE, Correlation, Summary, slice_key

PAPERS_CHOICE = [
    *["paperrank", "cf", "cocitation", "cocoupling", "c+a", "c+v", "c+k"],
    *["logavk", "pathsim-pcop"],
]
LOCAL_FORMS = {"paperrank": "locrank", "c+a": "c+a-local", "c+v": "c+v-local", "c+k": "c+k-local"}
SCATTERS_SHOWN = 6


def plotted(summary: Summary) -> list[str]:
    """Where there are too many methods to read, those that the paper plots and the best other."""
    methods = list(summary.methods)
    if len(methods) <= MOST_LINES:
        return methods
    order = sorted(
        methods, key=lambda it: (it not in PAPERS_CHOICE, -summary.methods[it]["recall@10"])
    )
    return [method for method in methods if method in order[:MOST_LINES]]


def by_proj_degree(summary: Summary) -> Figure:
    counts = np.array(summary.proj_degrees.hidden_papers)
    degrees = np.arange(len(counts))
    plot = grid(2, size=(4.9, 3.6))
    recall = {it: np.array(summary.proj_degrees.recall_at_10[it], float) for it in plotted(summary)}
    draw_lines(plot.panels[0], degrees, recall, ["proj-degree", "share found in the top 10"])
    plot.panels[1].bar(degrees, counts / counts.sum(), color=COLOURS[0])
    plot.panels[1].set(xlabel="proj-degree", ylabel="share of hidden papers")
    for panel in plot.panels:
        panel.set_xticks(
            degrees, [f"{it}+" if it == MOST_PROJ_DEGREE else str(it) for it in degrees]
        )
    return plot.finish("Figures 2 and 3. Recall@10 by proj-degree, and its distribution.")


def low_delta(summary: Summary, results: Results) -> list[Figure]:
    parts = [part for part in LOW_DELTA if part.holds(results.delta_groups).any()]
    if not parts:
        return []
    plot, ks = grid(len(parts)), range(1, 51)
    for panel, part in zip(plot.panels, parts, strict=True):
        answers = {method: results.answers(method, part) for method in plotted(summary)}
        recall = {name: [np.nanmean(it.recall(k)) for k in ks] for name, it in answers.items()}
        draw_lines(panel, ks, recall, ["k", "recall@k"], title=part.title, mark_every=7)
    return [plot.finish("Figure 5. Recall among papers of low delta.")]


def rank_scatters(summary: Summary, results: Results, part: Slice) -> list[Figure]:
    shown = set(plotted(summary))
    pairs = [
        it for it in summary.rank_correlations[slice_key(part)] if {it.first, it.second} <= shown
    ]
    groups = {
        "Figure 6. The most correlated pairs": pairs[:SCATTERS_SHOWN],
        "Figure 7. The least correlated pairs": pairs[SCATTERS_SHOWN:][-SCATTERS_SHOWN:],
    }
    figures = []
    for caption, group in groups.items():
        if group:
            plot = grid(len(group), size=(3.2, 3.4))
            for panel, pair in zip(plot.panels, group, strict=True):
                _scatter(panel, results, pair, part)
            figures.append(plot.finish(f"{caption}: ranks of hidden papers, {part.title}."))
    return figures


def _scatter(panel: Axes, results: Results, pair: Correlation, part: Slice) -> None:
    ranks = np.array([results.answers(it, part).rank for it in (pair.first, pair.second)])
    unranked = np.isinf(ranks)
    decades = int(np.ceil(np.log10(ranks[~unranked].max(initial=10))))
    edge = 10.0 ** (decades + 0.5)
    colours = np.where(unranked.any(axis=0), COLOURS[5], COLOURS[0])
    opacity = float(np.clip(15 / np.sqrt(ranks.shape[1]), 0.1, 0.8))
    x, y = np.where(unranked, edge, ranks)
    panel.scatter(x, y, s=9, c=colours, alpha=opacity, linewidths=0)
    panel.plot([1, edge], [1, edge], color="#8c8c8c", linewidth=0.6)
    panel.set(xscale="log", yscale="log", xlim=(0.7, edge * 1.5), ylim=(0.7, edge * 1.5))
    panel.set(xlabel=pair.first, ylabel=pair.second, title=f"Spearman {pair.spearman:.2f}")
    ticks = [10**power for power in range(decades + 1)]
    labels = [*(f"{tick // 1000}k" if tick >= 1000 else str(tick) for tick in ticks), "unranked"]
    panel.set_xticks([*ticks, edge], labels, rotation=45, ha="right", rotation_mode="anchor")
    panel.set_yticks([*ticks, edge], labels)
    panel.minorticks_off()


def relevance(summary: Summary) -> Figure:
    plot = grid(len(RELEVANCE_SLICES) * len(KINDS))
    panels = iter(plot.panels)
    for part in RELEVANCE_SLICES:
        for kind in KINDS:
            series = {
                method: [
                    summary.methods[method][f"relevance-{kind}@{k}{part.suffix}"] for k in CUTOFFS
                ]
                for method in plotted(summary)
            }
            draw_lines(
                next(panels), CUTOFFS, series, ["k", f"relevance-{kind}@k"], title=part.title
            )
    return plot.finish("Figure 8. Relevance.")


def run_times(results: Results) -> list[Figure]:
    pairs = [pair for pair in LOCAL_FORMS.items() if set(pair) <= set(results.methods)]
    if not pairs:
        return []
    plot = grid(len(pairs), columns=2, size=(4.9, 2.8))
    for panel, (whole, local) in zip(plot.panels, pairs, strict=True):
        times = {"global": results.seconds(whole)[:100], "local": results.seconds(local)[:100]}
        order = np.argsort(times["global"])
        series = {name: 1000 * seconds[order] for name, seconds in times.items()}
        labels = ["queries, by global time", "milliseconds"]
        draw_lines(panel, np.arange(len(order)) + 1, series, labels, title=whole)
    return [plot.finish("Figure 9. Time for each of the first 100 queries.")]
