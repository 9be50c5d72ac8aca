import csv

from tests.support import REFERENCES

SMALL = {"image_px": 320, "clusters": 4, "selected": 3, "k": 3}
HOSTILE = "<script>$\\frac$"


def write_table(path):
    """Three photos of each of three places."""
    places = {"lund": "lund", "caliterra": HOSTILE, "brighton-beach": "brighton-beach"}
    with path.open("w", newline="") as file:
        rows = [
            (photo, place)
            for folder, place in places.items()
            for photo in sorted((REFERENCES / folder).iterdir())[:3]
        ]
        csv.writer(file).writerows([("path", "place"), *rows])
    return path
