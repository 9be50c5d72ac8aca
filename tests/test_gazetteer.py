import subprocess
import sys

import pytest

from photolocate.gazetteer import nearest_town


@pytest.mark.parametrize(
    ("lat", "lon", "town"),
    [
        (51.759, -1.2578, "Oxford, United Kingdom"),
        (55.605, 13.0, "Malmö, Sweden"),
        (52.5189, 13.4004, "Berlin, Germany"),  # Not the district of Mitte.
        (-33.8568, 151.2153, "Sydney, Australia"),
        (42.32, -83.02, "Windsor, Canada"),  # Not Detroit, across the river.
        (-16.5, -179.99, "Labasa, Fiji"),
        (30, -40, None),
        (90, 0, None),
    ],
)
def test_the_nearest_town(lat, lon, town):
    assert nearest_town(lat, lon) == town


def test_starting_the_command_loads_neither_the_towns_nor_the_decoders():
    code = (
        "import sys, photolocate_service.cli.main, photolocate.gazetteer as gazetteer\n"
        "print(gazetteer._towns.cache_info().currsize, {'cv2', 'numba', 'ray'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0 set()\n"
