"""Deciding which photos get which position: by their pixels first, then by their times."""

from dataclasses import dataclass, replace

from photolocate.errors import InputError
from photolocate.gazetteer import nearest_town
from photolocate.geo import Position, apart_m
from photolocate.geotag.proposal import MATCH_RADIUS_M, Proposal, Rules
from photolocate.geotag.timeline import Fix, Timeline, impossible_travel
from photolocate.inputs.exif import Shot
from photolocate.inputs.files import read_file
from photolocate.inputs.pictures import stored_picture
from photolocate.inputs.positions import read_metadata, source_geotag
from photolocate.inputs.source import Source
from photolocate.inputs.sources import Sources, each_once, find_photos
from photolocate.library import Library
from photolocate.parallel import parallel_map
from photolocate.pipeline import locate
from photolocate.progress import Progress, no_progress, tracked
from photolocate.search.shelf import Scope
from photolocate.store.snapshot import Snapshot
from photolocate.vote.verdict import to_result

LIKELY = 0.5  # A guess this confident is not written, but no photo is placed against it by time.


@dataclass(frozen=True)
class _Examined:
    proposal: Proposal
    shot: Shot | None = None
    own: Position | None = None  # The position that it has, unless that is an estimate.
    guess: Position | None = None

    @property
    def match(self) -> Fix | None:
        position, radius_m = self.proposal.position, self.proposal.radius_m
        return Fix(self.shot, position, radius_m) if self.shot and position and radius_m else None


def propose(
    library: Library,
    sources: Sources,
    rules: Rules | None = None,
    *,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> list[Proposal]:
    """One proposal for each photo, in order. Nothing is written."""
    rules, snapshot = rules or Rules(), library.snapshot()
    found = each_once(find_photos(sources))
    work = parallel_map(lambda source: _examine(source, snapshot, rules), found, jobs)
    photos = list(tracked(work, progress, "Locating", len(found)))
    if not rules.max_minutes:
        return [photo.proposal for photo in photos]

    fixes = {Fix(photo.shot, photo.own) for photo in photos if photo.shot and photo.own}
    fixes |= {Fix(shot, position) for shot, position in library.shots()}
    # A position that is up for replacement is no witness against what would replace it.
    fixes -= {Fix(photo.match.shot, photo.own) for photo in photos if photo.match and photo.own}
    tagged, matched = Timeline(fixes), Timeline(filter(None, (photo.match for photo in photos)))
    photos = [_unless_doubted(photo, tagged, matched) for photo in photos]
    trusted = Timeline([*fixes, *filter(None, (photo.match for photo in photos))])
    return [_by_time(photo, trusted, rules) for photo in photos]


def _examine(source: Source, snapshot: Snapshot, rules: Rules) -> _Examined:
    if source.problem:
        return _Examined(Proposal.failed(source, source.problem))
    try:
        data = read_file(source.path)
        metadata = read_metadata(data)
        geotag = source_geotag(source, metadata)
        own = geotag.position if geotag and not geotag.is_estimate else None
        note = "by its table, which --from would write" if source.position else None
        kept = _Examined(Proposal(source, "tagged", note=note), metadata.shot(), own)
        if geotag and not rules.overwrite:
            return kept
        # A tagged photo may be a reference, and would only be given its own position back.
        scope = Scope(without_id=stored_picture(data).id if geotag else None)
        result = to_result(locate(data, snapshot, scope), None, min(LIKELY, rules.min_confidence))
    except InputError as error:
        return _Examined(Proposal.failed(source, error))
    guess = None if result.lat is None or result.lon is None else Position(result.lat, result.lon)
    proposal = Proposal(source, "unknown", confidence=result.confidence)
    if guess and result.confidence >= rules.min_confidence:
        proposal = Proposal(source, "proposed", guess, result.radius_m, result.confidence)
        proposal = replace(proposal, basis="match", place=result.place, near=result.near)
        proposal = _if_precise(proposal, rules)
    return kept if own and not proposal.position else replace(kept, proposal=proposal, guess=guess)


def _if_precise(proposal: Proposal, rules: Rules) -> Proposal:
    assert proposal.basis
    assert proposal.radius_m
    if proposal.radius_m <= (limit_m := rules.radius_limit_m(proposal.basis)):
        return proposal
    return proposal.withheld("imprecise", f"the radius is over the limit of {limit_m} m")


def _unless_doubted(photo: _Examined, tagged: Timeline, matched: Timeline) -> _Examined:
    if not (match := photo.match) or not (rival := impossible_travel(match, tagged, matched)):
        return photo
    note = (
        f"it looks like {match.position.lat:.5f} {match.position.lon:.5f}, but its camera was at "
        f"{rival.position.lat:.5f} {rival.position.lon:.5f} "
        f"within {abs(match.shot.taken_s - rival.shot.taken_s):.0f} s"
    )
    return replace(photo, proposal=photo.proposal.withheld("doubted", note))


def _by_time(photo: _Examined, trusted: Timeline, rules: Rules) -> Proposal:
    if photo.proposal.status != "unknown" or not photo.shot:
        return photo.proposal
    if not (fix := trusted.estimate(photo.shot, 60 * rules.max_minutes)):
        return photo.proposal
    proposal = Proposal(photo.proposal.source, "proposed", fix.position, fix.radius_m, basis="time")
    if photo.guess and apart_m(photo.guess, fix.position) > fix.radius_m + MATCH_RADIUS_M:
        return proposal.withheld("doubted", "it looks like another place than its time suggests")
    return _if_precise(replace(proposal, near=nearest_town(*fix.position)), rules)
