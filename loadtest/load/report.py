"""A load test's report: one HTML file, with its plots inside it."""

import html
import io
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from loadtest.load.driver import Recording
from loadtest.load.scenarios import Outcome

_STYLE = """body { font: 15px system-ui; max-width: 60em; margin: 2em auto; padding: 0 1em }
td, th { padding: .2em 1.5em .2em 0; text-align: left } svg { width: 100%; height: auto }
.missed { color: #b3261e; font-weight: bold }"""


def render(setting: str, outcomes: Mapping[str, Outcome]) -> str:
    parts = [f"<!doctype html><meta charset=utf-8><title>Load test</title><style>{_STYLE}</style>"]
    parts.append(f"<h1>Load test</h1><p>{html.escape(setting)}")
    for name, (recording, checks) in outcomes.items():
        parts.append(f"<h2>{name}</h2><table><tr><th>Figure<th>Measured<th>Target<th>")
        for check in checks:
            verdict = "<td class=missed>missed" if not check.met else "<td>met" * bool(check.target)
            parts.append(f"<tr><td>{check.name}<td>{check.value:.3g}<td>{check.target}{verdict}")
        parts.append(f"</table>{_plots(recording)}")
    return "\n".join(parts)


def _plots(recording: Recording) -> str:
    figure = Figure(figsize=(10, 8), layout="constrained")
    latency, rates, replicas = figure.subplots(3, sharex=True)
    samples = [sample for sample in recording.samples if sample.kind == "locate"]
    due_s, took_s, status = np.array([(s.due_s, s.latency_s, s.status) for s in samples]).T
    second, answered = due_s.astype(int), status == 200
    busy = np.unique(second[answered])
    for percent in 50, 99:
        values = [1000 * np.percentile(took_s[answered & (second == s)], percent) for s in busy]
        latency.plot(busy + 0.5, values, label=f"p{percent}")
    latency.set(ylabel="Latency of answers, ms", yscale="log")

    edges, done_s = np.arange(second.max() + 2), due_s + took_s
    series = {
        "offered": due_s,
        "answered": done_s[answered],
        "refused (503)": done_s[status == 503],
        "failed": done_s[~answered & (status != 503)],
    }
    for label, times_s in series.items():
        rates.stairs(np.histogram(times_s, edges)[0], edges, label=label)
    rates.set(ylabel="Requests a second")

    at_s, names = [at for at, _ in recording.replicas], list(recording.replicas[0][1])
    counts = [[seen.get(name, 0) for _, seen in recording.replicas] for name in names]
    replicas.stackplot(at_s, counts, labels=names, step="post")
    replicas.set(ylabel="Replicas", xlabel="Seconds", xlim=(0, edges[-1]))
    for phase in recording.phases:
        start_s = recording.start_s(phase.name)
        latency.text(start_s, 1.02, phase.name, transform=latency.get_xaxis_transform())
        for axes in latency, rates:
            axes.axvline(start_s, color="0.85", zorder=0)
    for axes in latency, rates, replicas:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.savefig(drawing := io.StringIO(), format="svg")
    return "<svg" + drawing.getvalue().partition("<svg")[2]
