"""XMP sidecars: which ones a photo's position goes into, and what they say afterwards."""

from collections.abc import Mapping
from pathlib import Path

from lxml import etree

from photolocate.geo import Position
from photolocate.geotag.proposal import SidecarName
from photolocate.inputs.geotags import processing_method
from photolocate.inputs.listing import RAW_SUFFIXES, Listing, suffix
from photolocate.inputs.source import Source, folded
from photolocate.inputs.xmp import EXIF, RDF, parse_xmp, xmp_value

_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}"/>\n</x:xmpmeta>'
_OF_THE_FIX = (  # These are replaced together.
    *("GPSLatitude", "GPSLatitudeRef", "GPSLongitude", "GPSLongitudeRef", "GPSMapDatum"),
    *("GPSStatus", "GPSDOP", "GPSVersionID", "GPSProcessingMethod", "GPSHPositioningError"),
)


def sidecar_paths(source: Source, file: Path, listing: Listing, name: SidecarName) -> list[Path]:
    """Those that `file`, one of the source's, already has; or else the one to create."""
    own = {path.name for path in source.files}
    # `IMG.xmp` speaks for every photo called IMG. Where there are several, it is the RAW file's.
    owns_stem = own >= set(listing.namesakes(file.name)) or suffix(file.name) in RAW_SUFFIXES
    full, stem = file.with_name(f"{file.name}.xmp"), file.with_suffix(".xmp")
    allowed = {folded(path.name) for path in ([full, stem] if owns_stem else [full])}
    existing = [path for path in source.sidecars if folded(path.name) in allowed]
    return existing or [stem if owns_stem and name is SidecarName.STEM else full]


def gps_properties(position: Position, radius_m: int | None) -> dict[str, str]:
    def angle(degrees: float, letters: str) -> str:
        whole, minutes = divmod(round(abs(degrees) * 60, 7), 60)
        return f"{whole:.0f},{minutes:.7f}{letters[degrees < 0]}"

    return {
        "GPSVersionID": "2.3.0.0",
        "GPSLatitude": angle(position.lat, "NS"),
        "GPSLongitude": angle(position.lon, "EW"),
        "GPSProcessingMethod": processing_method(position, radius_m),
    } | ({} if radius_m is None else {"GPSHPositioningError": f"{radius_m}/1"})


def properties_in(packet: bytes) -> dict[str, str]:
    rdf = _parse(packet)
    return {name: value for name in _OF_THE_FIX if (value := xmp_value(rdf, name))}


def with_properties(packet: bytes, properties: Mapping[str, str]) -> bytes:
    """The packet, which may be empty, with these in place of all it said about its fix."""
    rdf, about = _parse(packet), f"{{{RDF}}}about"
    keys = {f"{{{EXIF}}}{name}" for name in _OF_THE_FIX}
    subject = next(filter(None, (part.get(about) for part in rdf)), "")
    for part in rdf.findall(f"{{{RDF}}}Description"):
        for key in keys.intersection(part.keys()):
            del part.attrib[key]
        part[:] = [child for child in part if child.tag not in keys]
        if not len(part) and set(part.keys()) <= {about}:
            rdf.remove(part)
    if properties:
        part = etree.SubElement(rdf, f"{{{RDF}}}Description", {about: subject}, {"exif": EXIF})
        for name, value in properties.items():
            etree.SubElement(part, f"{{{EXIF}}}{name}").text = value
        etree.indent(part, " ", level=2)
        rdf.text, part.tail = rdf.text or "\n  ", "\n "
    return etree.tostring(rdf.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"


def _parse(packet: bytes) -> etree._Element:
    return parse_xmp(packet if packet.strip() else _EMPTY.encode())
