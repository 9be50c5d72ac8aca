"""A few demo references, and what must be true of a library that holds them."""

from photolocate.store.generations import CODEBOOKS_FILE
from tests.support import REFERENCES

STREET, CITY, FIELD = (
    sorted((REFERENCES / place).glob("*.jpg"))[:6] for place in ("lund", "berlin", "caliterra")
)


def assert_holds_exactly(library, photos):
    """Each photo is indexed once and found, and no file is left over."""
    snapshot = library.snapshot()
    indexed = [r for shelf in snapshot.shelves.values() for r in shelf.references]
    assert len(indexed) == len(photos)
    found = [result.matches[0].id for result in library.locate_many(photos)]
    assert sorted(found) == sorted(reference.id for reference in indexed)
    assert library.info().pending == 0
    files = {path.name for path in library.path.glob("index-*/*")}
    assert files == {CODEBOOKS_FILE, *snapshot.shelves}
    assert len(list(library.path.glob("index-*"))) == 1
