"""The four stages, in order. The service runs the same four, one deployment each."""

from photolocate.extract.descriptors import Describer
from photolocate.extract.features import extract_features
from photolocate.extract.working_picture import working_picture
from photolocate.inputs.pictures import Photo
from photolocate.search.candidates import search_groups
from photolocate.search.shelf import Scope
from photolocate.selection.clusters import select_clusters
from photolocate.store.snapshot import Snapshot
from photolocate.vote.verdict import Verdict, first_verdict, vote


def locate(photo: Photo, snapshot: Snapshot, scope: Scope) -> Verdict:
    """Search with the photo upright and, while the vote is unsure, turned."""
    describer = Describer(working_picture(photo, snapshot.method), snapshot.method)
    verdict = first_verdict(snapshot.method)
    if not snapshot.codebooks:
        return verdict
    in_scope = snapshot.clusters_within(scope.within) if scope.within else snapshot.clusters
    while attempt := verdict.next_attempt:
        views = extract_features(describer, attempt, snapshot.codebooks)
        budget = attempt.method.candidates
        selected = [select_clusters(view.global_feature, in_scope, budget) for view in views]
        candidates = [
            search_groups(view, clusters, snapshot.cluster_shelves, attempt.method, scope)
            for view, clusters in zip(views, selected, strict=True)
        ]
        verdict = vote(candidates, verdict)
    return verdict
