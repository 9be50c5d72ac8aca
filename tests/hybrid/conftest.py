import pytest

from photolocate import Library
from photolocate.errors import ModelError
from photolocate.methods import PRESETS
from tests.support import REFERENCES

# Several clusters, for selection and shards to choose among.
SETTINGS = {"cluster_photos": 4, "candidates": 16}


@pytest.fixture(scope="session")
def method():
    """`hybrid`, with its weights at hand."""
    try:
        from photolocate.network.weights import with_weights

        return with_weights(PRESETS["hybrid"])
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def hybrid(method, tmp_path_factory):
    """Half of the demo's references, converted from `vwg`. Read it, never change it."""
    path = tmp_path_factory.mktemp("hybrid") / "demo.library"
    photos = sorted(REFERENCES.glob("*/*.jpg"))[::2]
    library = Library.create(path, photos, place_from_folder=True)
    library.rebuild(method="hybrid", settings=SETTINGS)
    return library
