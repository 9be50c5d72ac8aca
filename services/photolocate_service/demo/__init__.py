"""`photolocate demo`, and the photos it runs on."""

from pathlib import Path

PHOTOS = Path(__file__).parent / "photos"
