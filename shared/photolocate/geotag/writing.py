"""Writing proposed positions into sidecars, or into the photos themselves."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from photolocate.errors import InputError
from photolocate.geo import Position
from photolocate.geotag import journal
from photolocate.geotag.containers import NeedsSidecarError, photo_splices
from photolocate.geotag.journal import Change
from photolocate.geotag.proposal import Proposal, SidecarName
from photolocate.geotag.replacing import replace_file
from photolocate.geotag.sidecars import gps_properties, sidecar_paths, with_properties
from photolocate.geotag.splices import Splice, spliced
from photolocate.inputs.files import naming, read_file
from photolocate.inputs.geotags import Geotag, is_same_spot
from photolocate.inputs.limits import MAX_SIDECAR_BYTES
from photolocate.inputs.listing import Listing
from photolocate.inputs.positions import read_metadata, sidecar_geotag
from photolocate.inputs.source import Source, printable
from photolocate.inputs.xmp import xmp_geotag
from photolocate.library import Library


def write(
    library: Library,
    proposals: Iterable[Proposal],
    *,
    in_place: bool = False,
    overwrite: bool = False,
    sidecar_name: SidecarName = SidecarName.FULL,
) -> Iterator[Proposal]:
    """Write each proposed position as it is iterated over, and yield what became of it.

    The proposals make one run, which the library records for `undo`.
    """
    writer = _Writer(in_place, overwrite, SidecarName(sidecar_name), cache(Listing.read))
    with journal.next_run(library) as run:
        for proposal in proposals:
            try:
                outcome = writer.write(proposal, run) if proposal.status == "proposed" else proposal
            except InputError as error:
                outcome = Proposal.failed(proposal.source, error)
            except OSError as error:
                outcome = Proposal.failed(proposal.source, f"cannot write: {error.strerror}")
            yield outcome


@dataclass(frozen=True)
class _Writer:
    in_place: bool
    overwrite: bool
    sidecar_name: SidecarName
    listing_of: Callable[[Path], Listing]

    def write(self, proposal: Proposal, run: Path) -> Proposal:
        """Every change is worked out before the first is made."""
        source, position, radius_m = proposal.source, proposal.position, proposal.radius_m
        assert position
        changes: dict[Path, Change] = {}
        reasons = []
        for file in source.files:
            if self.in_place:
                try:
                    changes[file] = self._in_photo(file, position, radius_m)
                    if not sidecar_geotag(source):  # It would hide the new position.
                        continue
                except NeedsSidecarError as reason:
                    reasons.append(str(reason))
            for sidecar in self._sidecars(source, file):
                with naming(sidecar):
                    changes[sidecar] = self._in_sidecar(sidecar, position, radius_m)
        mode = source.path.stat().st_mode & 0o666 | 0o600  # A private photo's sidecar is private.
        for change in changes.values():
            if change.new != change.old:
                journal.record(run, change)
                replace_file(change.path, change.new, mode)
        names = " and ".join(printable(path.name) for path in changes)
        return replace(proposal, status="written", note="; ".join([f"in {names}", *reasons]))

    def _sidecars(self, source: Source, file: Path) -> list[Path]:
        return sidecar_paths(source, file, self.listing_of(file.parent), self.sidecar_name)

    def _in_photo(self, file: Path, position: Position, radius_m: int | None) -> Change:
        path = Path(os.path.realpath(file))
        old = read_file(path)
        splices = photo_splices(file.name, old, position, radius_m)
        self._protect(read_metadata(old).geotag, position)
        new = spliced(old, splices)
        written = read_metadata(new).geotag()
        if not (written and is_same_spot(written.position, position)):
            raise NeedsSidecarError("a position written into it would not be read back")
        return Change(path, old, splices, new, is_sidecar=False)

    def _in_sidecar(self, sidecar: Path, position: Position, radius_m: int | None) -> Change:
        path = Path(os.path.realpath(sidecar))
        old = read_file(path, MAX_SIDECAR_BYTES) if path.exists() else None
        self._protect(lambda: xmp_geotag(old or b""), position)
        new = with_properties(old or b"", gps_properties(position, radius_m))
        return Change(path, old, [Splice(0, len(old or b""), new)], new, is_sidecar=True)

    def _protect(self, read: Callable[[], Geotag | None], position: Position) -> None:
        """Locating a large collection takes a while, and the user may tag a photo meanwhile."""
        if not self.overwrite and (geotag := read()) and geotag.position != position:
            raise InputError("it has a position by now, which only --overwrite replaces")
