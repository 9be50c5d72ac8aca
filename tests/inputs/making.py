"""Small files of the kinds that users bring, and ExifTool as an independent reader.

turned.heic is the demo's photo-01.jpg stored on its side, with both a HEIF rotation and EXIF
orientation 6, as an iPhone saves it. It is a file because the HEIF decoder cannot encode.
"""

import io
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image
from PIL.ExifTags import GPS, Base

from photolocate.inputs.positions import source_position
from photolocate.inputs.sources import find_photos

HEIC = Path(__file__).with_name("turned.heic")
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")


def exiftool(*arguments):
    """What ExifTool reads, one dictionary a file."""
    command = ["exiftool", "-json", "-n", *map(str, arguments)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def exiftool_writes(*arguments):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *map(str, arguments)], check=True)


def noise(seed=0, size=(64, 48)):
    pixels = np.random.default_rng(seed).integers(0, 256, (*size[::-1], 3), np.uint8)
    return Image.fromarray(pixels)


def encoded(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def gps_tags(lat, lon):
    return {
        GPS.GPSLatitudeRef: "NS"[lat < 0],
        GPS.GPSLatitude: (abs(lat), 0, 0),
        GPS.GPSLongitudeRef: "EW"[lon < 0],
        GPS.GPSLongitude: (abs(lon), 0, 0),
    }


def exif_block(gps=None, *, orientation=None, time=None, camera="Model A", zone=None):
    """`gps` is a position, or the tags of a GPS directory."""
    exif = Image.Exif()
    if gps is not None:
        exif[ExifTags.IFD.GPSInfo] = gps if isinstance(gps, dict) else gps_tags(*gps)
    if orientation:
        exif[Base.Orientation] = orientation
    if time:
        exif[Base.Model] = camera
        zones = {Base.OffsetTimeOriginal: zone} if zone else {}
        exif[ExifTags.IFD.Exif] = {Base.DateTimeOriginal: time, **zones}
    return exif.tobytes()


def jpeg(gps=None, seed=0, **tags):
    return encoded(noise(seed), exif=exif_block(gps, **tags))


def retagged(photo, gps=None, **tags):
    """A demo photo's very picture, with other metadata."""
    data = photo.read_bytes()
    if (start := data.find(b"Exif\0\0") - 4) > 0:
        data = data[:start] + data[start + 2 + int.from_bytes(data[start + 2 : start + 4]) :]
    block = exif_block(gps, **tags)
    return data[:2] + b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block + data[2:]


def xmp(lat, lon, *, attributes=False, more=""):
    if attributes:
        body = f' exif:GPSLatitude="{lat}" exif:GPSLongitude="{lon}">'
    else:
        body = (
            f"><exif:GPSLatitude>{lat}</exif:GPSLatitude>"
            f"<exif:GPSLongitude>{lon}</exif:GPSLongitude>"
        )
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:exif="http://ns.adobe.com/exif/1.0/"'
        f"{body}{more}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def takeout(geo=(0.0, 0.0), geo_exif=(0.0, 0.0), title="IMG.jpg"):
    blocks = {"geoData": geo, "geoDataExif": geo_exif}
    fields = {key: {"latitude": lat, "longitude": lon} for key, (lat, lon) in blocks.items()}
    return json.dumps({"title": title, **fields}, ensure_ascii=False, indent=2).encode()


def dng(preview, orientation=1, packet=None):
    """A RAW file whose sensor saw only black, with a JPEG preview."""
    file = io.BytesIO()
    camera = [(271, "s", 0, "Maker"), (272, "s", 0, "Model R"), (274, "H", 1, orientation)]
    tags = [*camera, (50706, "B", 4, (1, 4, 0, 0))]
    tags += [(700, "B", len(packet), packet)] if packet else []
    with tifffile.TiffWriter(file) as tiff:
        tiff.write(
            iter([encoded(preview, quality=90)]),
            shape=(preview.height, preview.width, 3),
            dtype=np.uint8,
            compression="zlib",  # Relabelled below: the writer has no JPEG codec.
            photometric="rgb",
            rowsperstrip=preview.height,
            subfiletype=1,
            subifds=1,
            extratags=tags,
        )
        mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
        tiff.write(np.zeros((96, 128), np.uint16), photometric="cfa", extratags=mosaic)
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        tiff.pages[0].tags["Compression"].overwrite(tifffile.COMPRESSION.JPEG)
    return file.getvalue()


def put(folder, files):
    """Write `files`, which maps names to bytes, and return the folder."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def positions(sources):
    return {source.name: source_position(source) for source in find_photos(sources)}
