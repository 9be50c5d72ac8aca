"""Proposals from a table that the user has reviewed."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from photolocate.errors import InputError
from photolocate.gazetteer import nearest_town
from photolocate.geotag.proposal import Proposal
from photolocate.inputs.files import read_file
from photolocate.inputs.positions import read_metadata, source_geotag
from photolocate.inputs.source import Source, printable
from photolocate.inputs.sources import Sources, find_photos, table_photos


def read_reviewed(
    table: str | os.PathLike[str], only: Sources = (), *, overwrite: bool = False
) -> Iterator[Proposal]:
    """One proposal for each row that has a position. `only` narrows them to some photos.

    A table that cannot be read is refused at once, before any row of it can be written.
    """
    wanted = {os.path.realpath(source.path) for source in find_photos(only)}
    rows: dict[str, Source] = {}
    for row in table_photos(Path(table)):
        key = row.problem or os.path.realpath(row.path)
        applies = row.problem or (row.position and (not only or key in wanted))
        if applies and rows.setdefault(key, row).position != row.position:
            raise InputError(f"{printable(table)} gives two positions for {row.name}")
    return (_proposal(row, overwrite) for row in rows.values())


def _proposal(row: Source, overwrite: bool) -> Proposal:
    if row.problem or not row.position:
        return Proposal.failed(row, row.problem)
    source = replace(row, position=None, radius_m=None)
    try:
        metadata = read_metadata(read_file(source.path))
        if not overwrite and source_geotag(source, metadata):
            return Proposal(source, "tagged")
    except InputError as error:
        return Proposal.failed(source, error)
    proposal = Proposal(source, "proposed", row.position, row.radius_m, basis="table")
    return replace(proposal, place=row.place, near=nearest_town(*row.position))
