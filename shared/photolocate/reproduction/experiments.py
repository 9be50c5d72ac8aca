"""The tables and figures of the TIP 2015 paper, measured again."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from photolocate.evaluation.scores import RECALL_M
from photolocate.methods import PRESETS, Method, choose_method
from photolocate.reports.page import Section, Tile, new_chart, thumbnail
from photolocate.reproduction import published
from photolocate.reproduction.bench import Bench, Run
from photolocate.reproduction.rates import Rates

PAPER = PRESETS["tip2015"]
BANDWIDTHS_PX = 0, 20, 40, 60, 70, 100, 200, 400, 700, 2000
TIMED_QUERIES = 10  # Searching without the index is slow.
EXAMPLES = 4
_RATE_HEADINGS = "Rate, % (95% interval)", "By the best match alone, %"


def paper_sections(bench: Bench, rates: Rates) -> Iterator[Section]:
    names = "im2gps", "sc", "cs", "wsa", "mser", "tip2015", "icmr2015", "vwg"
    runs = {name: bench.run(PRESETS[name]) for name in names}
    yield _comparison(runs, rates)
    yield _times(runs)
    yield _ablation(bench, rates, "Table II: all features or useful ones", "useful")
    yield _index_times(bench)
    yield _ablation(bench, rates, "Table IV: the group's centre or its mean", "centre")
    yield _ablation(bench, rates, "Table V: relative area, distance or both", "position")
    yield _ablation(bench, rates, "Table VI: the best pair or the average", "ranking")
    yield _thresholds(bench)
    yield _bandwidths(bench, rates)
    yield _sweep(bench, rates, "k", (1, 5, 10, 20, 50))
    yield _sweep(bench, rates, "selected", (1, 5, 15, 30, 50))
    yield _rankings(bench, runs)


def _changed(**settings: object) -> Method:
    return choose_method(None, settings, PAPER)


def _rate_cells(run: Run, rates: Rates) -> tuple[str, float]:
    return rates.interval(run.voted_right), rates.average(run.first_right)


def _comparison(runs: Mapping[str, Run], rates: Rates) -> Section:
    chart, at = new_chart("", "Average recognition rate, %"), np.arange(len(runs))
    series = {
        "Measured": [rates.average(run.voted_right) for run in runs.values()],
        "Measured, best match alone": [rates.average(run.first_right) for run in runs.values()],
        published.HEADINGS[0]: [float(published.RATES.get(name, ["nan"])[0]) for name in runs],
    }
    for number, (label, heights) in enumerate(series.items()):
        chart.bar(at + 0.27 * (number - 1), heights, 0.27, label=label)
    chart.set(xticks=at, xticklabels=list(runs), yticks=range(0, 101, 20), ylim=(0, 120))
    chart.legend(ncols=3, loc="upper center")
    table: list[Sequence[object]] = [("Method", *_RATE_HEADINGS, "Tied, %", *published.HEADINGS)]
    for name, run in runs.items():
        scores = [[match.score for match in trial.result.matches] for trial in run.trials]
        tied = float(100 * np.mean([len(own) > 1 and own[0] == own[-1] for own in scores]))
        table.append((name, *_rate_cells(run, rates), tied, *published.RATES.get(name, ("", ""))))
    note = (
        f"The papers' methods have {runs['tip2015'].vocabulary:,} words here, against the "
        f"{PAPER.max_words:,} published. A query is tied when its best ten references all score "
        "the same, so that their order is arbitrary."
    )
    return Section("Figure 6: the methods", note, table, chart)


def _times(runs: Mapping[str, Run]) -> Section:
    table: list[Sequence[object]] = [("Method", "Words", "Search", "In all", *published.HEADINGS)]
    for name, run in runs.items():
        times = run.words_ms, run.search_ms, run.words_ms + run.search_ms
        table.append((name, *times, *published.TIMES_MS.get(name, ("", ""))))
    note = (
        "CPU milliseconds a query. Words covers decoding, features and quantisation; search covers "
        "grouping, selection, scoring and the vote. The paper does not say what its times cover."
    )
    return Section("Table I: time", note, table)


def _index_times(bench: Bench) -> Section:
    table: list[Sequence[object]] = [("Settings", "Search", *published.HEADINGS)]
    for (useful, index), figures in published.INDEX_TIMES_MS.items():
        run = bench.run(_changed(useful=useful, index=index), TIMED_QUERIES)
        table.append((f"useful={useful} index={index}", run.search_ms, *figures))
    note = f"CPU milliseconds a query, over at most {TIMED_QUERIES} queries."
    return Section("Table III: with and without the index", note, table)


def _ablation(bench: Bench, rates: Rates, title: str, key: str) -> Section:
    rows = [
        (f"{key}={value}", *_rate_cells(bench.run(_changed(**{key: value})), rates), *figures)
        for value, figures in published.ABLATIONS[key].items()
    ]
    table = [("Setting", *_RATE_HEADINGS, *published.HEADINGS), *rows]
    return Section(title, "tip2015, with one setting changed.", table)


def _sweep(bench: Bench, rates: Rates, key: str, values: Sequence[int]) -> Section:
    rows = [(v, *_rate_cells(bench.run(_changed(**{key: v})), rates)) for v in values]
    note = f"tip2015, which has {key}={getattr(PAPER, key)}. The paper gives no other figure."
    return Section(f"Varying {key}", note, [(key, *_RATE_HEADINGS), *rows])


def _bandwidths(bench: Bench, rates: Rates) -> Section:
    runs = [bench.run(_changed(bandwidth_px=b)) for b in BANDWIDTHS_PX]
    chart = new_chart("Bandwidth, px", "Average recognition rate, %")
    labels = list(map(str, BANDWIDTHS_PX))
    chart.plot(labels, [rates.average(run.voted_right) for run in runs], "o-", label="Measured")
    firsts = [rates.average(run.first_right) for run in runs]
    chart.plot(labels, firsts, "o-", label="Measured, best match alone")
    figure = float(published.RATES["tip2015"][0])
    chart.plot([str(PAPER.bandwidth_px)], [figure], "*", markersize=12, label=published.HEADINGS[0])
    chart.set(ylim=(0, 102))
    chart.legend()
    rows = [(b, *_rate_cells(run, rates)) for b, run in zip(BANDWIDTHS_PX, runs, strict=True)]
    note = (
        "From a group for each word to one for the photo. The published curve rises, falls, and is "
        "level past 700 px; the paper's text gives one point of it."
    )
    return Section("Figure 7: bandwidth", note, [("bandwidth_px", *_RATE_HEADINGS), *rows], chart)


def _thresholds(bench: Bench) -> Section:
    photos, levels = bench.tf_idf(PAPER), np.linspace(0, 0.05, 101)
    kept = np.array([np.count_nonzero(scores[:, None] > levels, axis=0) for scores in photos])
    points = sum(map(len, photos))
    chart = new_chart("tf-idf threshold", "%")
    chart.plot(levels, 100 * (kept > 0).mean(axis=0), label="References with any word left")
    chart.plot(levels, 100 * kept.sum(axis=0) / max(points, 1), label="Points left")
    chart.axvline(PAPER.threshold, color="grey", linestyle=":", label="The paper's threshold")
    chart.legend()
    useful = np.array([np.count_nonzero(scores > PAPER.threshold) for scores in photos])
    note = (
        f"At {PAPER.threshold}, {100 * np.mean(useful > 0):.1f}% of references keep a word, and on "
        f"average {useful.mean():,.0f} of {points / len(photos):,.0f} points are kept. Published: "
        "every photo keeps a word, and the example photo keeps 169 of 4,002 points."
    )
    return Section("Figure 3: the threshold for useful words", note, chart=chart)


def _rankings(bench: Bench, runs: Mapping[str, Run]) -> Section:
    photos = bench.photo_set
    pictures = {r.id: jpeg for r, jpeg in zip(photos.references, photos.pictures, strict=True)}
    strips = []
    for number in np.random.default_rng(0).permutation(len(photos.queries))[:EXAMPLES].tolist():
        query = photos.queries[number]
        asked = Tile(thumbnail(query.path), f"Query: {query.place or ''}")
        for name, run in runs.items():
            trial = run.trials[number]
            tiles = [
                Tile(thumbnail(pictures[m.id]), m.place or "", not trial.is_right(m, RECALL_M))
                for m in trial.result.matches
            ]
            strips.append((f"{query.name}, by {name}", [asked, *tiles]))
    note = "Queries drawn at random, each followed by its best ten. Wrong ones are framed in red."
    return Section("Figure 9: rankings", note, strips=strips)
