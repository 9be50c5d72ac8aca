"""The reproduction as one page."""

from pathlib import Path

from photolocate.evaluation.scores import RECALL_M
from photolocate.progress import Progress
from photolocate.reports.page import Section, write_page
from photolocate.reproduction.bench import Bench
from photolocate.reproduction.experiments import paper_sections
from photolocate.reproduction.ladder import ladder_section, removals_section
from photolocate.reproduction.photo_set import PhotoSet
from photolocate.reproduction.rates import RESAMPLES, Rates


def write_reproduction(
    path: Path, photo_set: PhotoSet, only_default: bool, jobs: int | None, progress: Progress
) -> None:
    bench, rates = Bench(photo_set, jobs, progress), Rates(photo_set.queries)
    sections: list[Section] = []
    if not only_default:
        sections += [*paper_sections(bench, rates), ladder_section(bench, rates)]
    sections.append(removals_section(bench, rates))
    places = len({query.place for query in photo_set.queries if query.place})
    rate = (
        f"the share of best guesses with the right place, averaged over the {places} places"
        if places
        else f"the share of best guesses within {RECALL_M} m"
    )
    lead = (
        f"{len(photo_set.references):,} references and {len(photo_set.queries):,} queries. "
        f"A rate is {rate}. Intervals come from {RESAMPLES:,} resamples of the queries "
        "within each place, so they are too narrow where a place has very few. "
        "Columns marked as published are the TIP 2015 paper's own, on its OxBuild and GOLD sets "
        "and not on these photos."
    )
    write_page(path, "Visual word groups, reproduced", lead, sections)
