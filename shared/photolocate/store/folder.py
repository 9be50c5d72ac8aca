"""A library's folder: its format version, its transactions and its writers' locks."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path

from filelock import FileLock

from photolocate.errors import LibraryError
from photolocate.methods import DEFAULT_METHOD, Method
from photolocate.store.generations import Role, add_generation

FORMAT_VERSION = 1
CATALOGUE = "catalogue.sqlite"
BUSY_TIMEOUT_S = 120
# Below EXTRA, a power cut may undo the last commit, after its job is done or old files are deleted.
_PRAGMAS = "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA"


class Folder:
    def __init__(self, path: str | os.PathLike[str], create_as: Method | None = None) -> None:
        """Open a library or, given a method, create it where there is none."""
        self.path = Path(path).absolute()
        if create_as:
            self._make_room()
        elif not (self.path / CATALOGUE).is_file():
            raise LibraryError(f"{path} is not a library; `photolocate index` creates one")
        with self.reading() as db:
            empty = _is_empty(db)
        if empty:  # New, or its creator was killed before the first commit.
            self._create_tables(create_as or DEFAULT_METHOD)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. No writer commits meanwhile, so the files it names stay put."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Changes that reach the disk together or not at all."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def lock(self, role: Role) -> Iterator[None]:
        """The right to change one generation's files. Take `staged` first if both are needed."""
        with self._storage_errors(), FileLock(self.path / f"{role}.lock"):
            yield

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        address = f"{(self.path / CATALOGUE).as_uri()}?mode=rw"
        with (
            self._storage_errors(),
            closing(sqlite3.connect(address, BUSY_TIMEOUT_S, isolation_level=None, uri=True)) as db,
        ):
            db.executescript(f"{_PRAGMAS}; {begin}")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise LibraryError(
                    f"{self.path} has format version {version}, newer than the {FORMAT_VERSION} "
                    "that this photolocate reads; upgrade photolocate"
                )
            yield db
            db.commit()

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LibraryError(f"cannot use the library {self.path}: {error}") from error

    def _make_room(self) -> None:
        with self._storage_errors():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            names = {name for name in os.listdir(self.path) if not name.startswith(".")}
            if CATALOGUE in names:
                return
            if names - {"lost+found"}:
                raise LibraryError(
                    f"{self.path} holds other files and is not a library; "
                    "name a new or empty folder for it"
                )
            with closing(sqlite3.connect(self.path / CATALOGUE, BUSY_TIMEOUT_S)) as db:
                db.executescript("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL")

    def _create_tables(self, method: Method) -> None:
        schema = resources.files(__package__).joinpath("schema.sql").read_text()
        with self.writing() as db:
            if _is_empty(db):
                for statement in schema.split(";\n"):  # executescript would commit first.
                    db.execute(statement)
                add_generation(db, "live", method, "untrained", 0, 0)
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _is_empty(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None
