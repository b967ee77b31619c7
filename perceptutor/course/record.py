"""record.db: the secret, every sheet ever drawn, and every submission and result.

Rows are only ever added, and the newest for a student counts, so nothing is lost. The exceptions
are `made`, `assigned`, `unplaced` and `facts`, which describe the present.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import click
from filelock import FileLock, Timeout

from perceptutor.errors import BadInput

NAME = "record.db"
JOURNAL = ".written"  # digests of the files that a command wrote before it was cut short
# Each script takes a record from one format to the next, and the first makes a new one.
FIRST_FORMAT = """
CREATE TABLE secret (value BLOB NOT NULL);
-- The problems as they were set, with the numbers that everyone shares.
CREATE TABLE editions (id INTEGER PRIMARY KEY, problems TEXT NOT NULL);
CREATE TABLE sheets (
    id INTEGER PRIMARY KEY, student TEXT NOT NULL, code TEXT NOT NULL UNIQUE,
    edition INTEGER NOT NULL REFERENCES editions, numbers TEXT NOT NULL, keys TEXT NOT NULL,
    stored TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY, student TEXT NOT NULL, details TEXT NOT NULL,
    stored TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE files (
    submission INTEGER NOT NULL REFERENCES submissions, name TEXT NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (submission, name)
);
CREATE TABLE results (
    id INTEGER PRIMARY KEY, student TEXT NOT NULL, result TEXT NOT NULL,
    stored TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE unplaced (entry TEXT PRIMARY KEY, source TEXT NOT NULL, advice TEXT NOT NULL);
CREATE TABLE assigned (entry TEXT PRIMARY KEY, student TEXT NOT NULL);
-- What we last wrote, and from what: it tells ours from the instructor's, and fresh from stale.
CREATE TABLE made (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, digests TEXT NOT NULL);
INSERT INTO secret VALUES (new_secret());
"""
MIGRATIONS = (
    FIRST_FORMAT,
    # What earlier rosters, worksheets and overrides said, as JSON.
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);",
)
FORMAT = len(MIGRATIONS)
JSON_COLUMNS = (
    "editions.problems", "sheets.numbers", "sheets.keys", "submissions.details", "results.result",
    "made.digests", "facts.value",
)  # fmt: skip


@dataclass(frozen=True)
class StoredSheet:
    student: str
    code: str
    edition: int
    numbers: str  # JSON: for each problem, what was drawn for this sheet
    keys: dict[str, str]  # by problem number, the fingerprints of distinctive keys


@dataclass(frozen=True)
class Record:
    db: sqlite3.Connection
    journal: Path

    def secret(self) -> bytes:
        return bytes(self.db.execute("SELECT value FROM secret").fetchone()[0])

    def editions(self) -> dict[int, str]:
        return dict(self.db.execute("SELECT id, problems FROM editions ORDER BY id"))

    def add_edition(self, edition: int, problems: str) -> None:
        self.db.execute("INSERT INTO editions VALUES (?, ?)", (edition, problems))

    def all_sheets(self) -> list[StoredSheet]:
        rows = self.db.execute(
            "SELECT student, code, edition, numbers, keys FROM sheets ORDER BY id"
        )
        return [StoredSheet(s, code, e, n, json.loads(keys)) for s, code, e, n, keys in rows]

    def sheets(self) -> dict[str, StoredSheet]:
        return {sheet.student: sheet for sheet in self.all_sheets()}

    def holders(self) -> list[str]:
        return [student for (student,) in self.db.execute("SELECT DISTINCT student FROM sheets")]

    def add_sheet(self, sheet: StoredSheet) -> None:
        self.db.execute(
            "INSERT INTO sheets (student, code, edition, numbers, keys) VALUES (?, ?, ?, ?, ?)",
            (sheet.student, sheet.code, sheet.edition, sheet.numbers, json.dumps(sheet.keys)),
        )

    def extend_sheet(self, sheet: StoredSheet) -> None:
        """The one change that a stored sheet may have: more problems after its own."""
        self.db.execute(
            "UPDATE sheets SET edition = ?, numbers = ?, keys = ? WHERE code = ?",
            (sheet.edition, sheet.numbers, json.dumps(sheet.keys), sheet.code),
        )

    def submissions(self) -> Iterator[tuple[int, str, dict[str, Any]]]:
        rows = self.db.execute("SELECT id, student, details FROM submissions ORDER BY id")
        return ((row, student, json.loads(details)) for row, student, details in rows)

    def files(self, submission: int) -> dict[str, bytes]:
        query = "SELECT name, content FROM files WHERE submission = ? ORDER BY name"
        return dict(self.db.execute(query, (submission,)))

    def file_names(self, submission: int | None) -> list[str]:
        rows = self.db.execute("SELECT name FROM files WHERE submission = ?", (submission,))
        return [name for (name,) in rows]

    def add_submission(
        self, student: str, details: Mapping[str, Any], files: Mapping[str, bytes]
    ) -> None:
        query = "INSERT INTO submissions (student, details) VALUES (?, ?)"
        row = self.db.execute(query, (student, json.dumps(details))).lastrowid
        rows = [(row, name, content) for name, content in files.items()]
        self.db.executemany("INSERT INTO files VALUES (?, ?, ?)", rows)

    def results(self) -> dict[str, dict[str, Any]]:
        newest = "SELECT max(id) FROM results GROUP BY student"
        rows = self.db.execute(f"SELECT student, result FROM results WHERE id IN ({newest})")
        return {student: json.loads(result) for student, result in rows}

    def has_results(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM results").fetchone())

    def add_result(self, student: str, result: Mapping[str, Any]) -> None:
        query = "INSERT INTO results (student, result) VALUES (?, ?)"
        self.db.execute(query, (student, json.dumps(result)))

    def assigned(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT entry, student FROM assigned"))

    def assign(self, entries: Mapping[str, str]) -> None:
        self.db.executemany("INSERT OR REPLACE INTO assigned VALUES (?, ?)", entries.items())

    def unplaced(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT entry, advice FROM unplaced ORDER BY entry"))

    def place(self, entries: Iterable[str], source: str, left: Mapping[str, str]) -> None:
        """Of these entries, and all from `source`, only those `left` are still unplaced."""
        self.db.executemany("DELETE FROM unplaced WHERE entry = ?", ((name,) for name in entries))
        self.db.execute("DELETE FROM unplaced WHERE source = ? AND source != ''", (source,))
        rows = [(entry, source, advice) for entry, advice in left.items()]
        self.db.executemany("INSERT INTO unplaced VALUES (?, ?, ?)", rows)

    def facts(self, name: str) -> dict[str, Any]:
        row = self.db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def note_facts(self, name: str, facts: Mapping[str, Any]) -> None:
        if (text := json.dumps(facts)) != json.dumps(self.facts(name)):
            self.db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, text))

    def state(self) -> str:
        """Changes whenever anything that grading reads does."""
        growing = ("editions", "sheets", "submissions", "results")
        queries = [f"SELECT max(id) FROM {table}" for table in growing]
        queries += [
            f"SELECT * FROM {table}" for table in ("secret", "assigned", "unplaced", "facts")
        ]
        rows = [self.db.execute(query).fetchall() for query in queries]
        return sha256(repr(rows).encode()).hexdigest()

    def vouch_for(self, digest: str) -> None:
        """Says at once that a file is ours, since `made` is committed only now and then."""
        with self.journal.open("a") as journal:
            journal.write(f"{digest}\n")

    @cached_property
    def vouched(self) -> set[str]:
        return set(self.journal.read_text().split()) if self.journal.exists() else set()

    def made(self, name: str) -> tuple[str, dict[str, str]]:
        row = self.db.execute("SELECT stamp, digests FROM made WHERE name = ?", (name,)).fetchone()
        return (row[0], json.loads(row[1])) if row else ("", {})

    def note_made(self, name: str, stamp: str, digests: Mapping[str, str]) -> None:
        query = "INSERT OR REPLACE INTO made VALUES (?, ?, ?)"
        self.db.execute(query, (name, stamp, json.dumps(digests)))


@contextmanager
def open_record(folder: Path, create: bool = False) -> Iterator[Record]:
    """The record, for one command at a time. What is not committed when it fails is rolled back."""
    path = folder / NAME
    if not create and not path.is_file():
        refuse_if_lost(folder)
        raise BadInput(f"{folder} has no sheets yet. Run: perceptutor generate {folder}")
    with _alone(folder):
        if not path.exists():
            path.touch(mode=0o600)  # it holds every key
        try:
            with _journal(folder) as journal, closing(sqlite3.connect(path, timeout=60)) as db, db:
                _prepare(db, path)
                yield Record(db, journal)
        except sqlite3.OperationalError as error:
            raise BadInput(
                f"{path}: {error}. Free some disk space or check the folder's permissions, then "
                "run the command again."
            ) from None
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise BadInput(f"{path} is damaged ({error}). Restore it from a backup.") from None


def refuse_if_lost(folder: Path) -> None:
    if not (folder / NAME).exists() and any(folder.glob("handouts/*/sheet.pdf")):
        raise BadInput(
            f"{folder / NAME} is missing, and nothing else holds the sheets in handouts/. Restore "
            "it from a backup. To set the same problems with new numbers, run: "
            f"perceptutor init NEW --from {folder}"
        )


@contextmanager
def _journal(folder: Path) -> Iterator[Path]:
    """A command that finishes takes back what it added, which the record then knows."""
    journal = folder / JOURNAL
    size = journal.stat().st_size if journal.exists() else 0
    yield journal
    if size:
        os.truncate(journal, size)
    else:
        journal.unlink(missing_ok=True)


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        click.echo(f"Waiting for another command that is using {folder} ...", err=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise BadInput(
            f"{path} was written by a newer Perceptutor (format {version}; this one reads "
            f"{FORMAT}). Upgrade Perceptutor. The file has not been changed."
        )
    if version == 0 and db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        raise BadInput(f"{path} is not a Perceptutor record. Move it out of the folder.")
    if version < FORMAT:
        db.create_function("new_secret", 0, lambda: secrets.token_bytes(32))
        steps = "".join(MIGRATIONS[version:])
        db.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT}; COMMIT;")
    for column in JSON_COLUMNS:
        query = f"SELECT rowid FROM {column.partition('.')[0]} WHERE NOT json_valid({column})"
        if row := db.execute(query).fetchone():
            raise sqlite3.DatabaseError(f"row {row[0]} of {column} cannot be read")
