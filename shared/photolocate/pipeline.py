"""The four stages, in order. The service runs the same four, one deployment each."""

from collections.abc import Callable
from functools import partial

from photolocate.extract.describers import PictureDescriber
from photolocate.extract.features import Attempt, Codebooks, Features, extract_features
from photolocate.extract.working_picture import working_picture
from photolocate.inputs.pictures import Photo
from photolocate.methods import Method
from photolocate.search.candidates import Candidates, search_groups
from photolocate.search.shelf import Scope
from photolocate.selection.clusters import select_clusters
from photolocate.store.snapshot import Snapshot
from photolocate.vote.verdict import Verdict, first_verdict, vote


def locate(photo: Photo, snapshot: Snapshot, scope: Scope) -> Verdict:
    """Search with the photo upright and, while the vote is unsure, turned."""
    describer = PictureDescriber(working_picture(photo, snapshot.method), snapshot.method)
    return run_stages(partial(extract_features, describer), snapshot, scope)


def run_stages(
    extract: Callable[[Attempt, Codebooks], list[Features]], snapshot: Snapshot, scope: Scope
) -> Verdict:
    verdict = first_verdict(snapshot.method)
    while snapshot.codebooks and (attempt := verdict.next_attempt):
        views = extract(attempt, snapshot.codebooks)
        candidates = [select_and_search(view, snapshot, attempt.method, scope) for view in views]
        verdict = vote(candidates, verdict)
    return verdict


def select_and_search(
    view: Features, snapshot: Snapshot, method: Method, scope: Scope
) -> Candidates:
    in_scope = snapshot.clusters_within(scope.within)
    selection = select_clusters(view.global_feature, in_scope, method.candidates, method.selected)
    return search_groups(view, selection, snapshot.cluster_shelves, method, scope)
