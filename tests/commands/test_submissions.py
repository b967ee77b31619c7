import os
import stat
from zipfile import ZipFile, ZipInfo

import pytest
from gradebooks import save, unzipped, zipped

from perceptutor.files import submissions
from perceptutor.files.archives import zip_chunks
from perceptutor.grader.reading.answers import read_answers
from perceptutor.platforms.downloads import read_work
from perceptutor.problems.kind import Field

A = {"answers.txt": b"1.b = 0"}


def test_zips_are_unpacked_litter_dropped_and_photos_kept(tmp_path):
    inner = zipped({"hw/homework.py": b"x", "__MACOSX/hw/._homework.py": b"?", "venv/a.py": b"?"})
    entries = A | {
        "code.ZIP": inner,
        "IMG.JPG": b"?",
        ".git/HEAD": b"?",
        "answers": b"b",
        "a.txt~": b"?",
    }
    expected = A | {"hw/homework.py": b"x", "IMG.JPG": b"?", "answers": b"b"}
    for name in ("work", "work.zip"):
        work = read_work(save(tmp_path / name, entries))
        assert (work.files, work.trouble) == (expected, "")
    assert read_work(tmp_path / "work/answers.txt").files == A


def test_names_in_utf8_without_the_flag(tmp_path):
    data = zipped({"reXXponses.txt": b"a"}).replace(b"XX", "\u0301".encode())
    assert read_work(save(tmp_path / "work.zip", data)).files == {"réponses.txt": b"a"}


def test_answers_typed_into_a_text_box(tmp_path):
    page = b"<h1>Lab: Mara</h1><p>1.b&nbsp;= <b>-1</b><br>1.W = [1, 2]</p>"
    files = read_work(save(tmp_path / "a", {"onlinetext.html": page})).files
    answers = read_answers(files, {"1.b": Field("b"), "1.W": Field("W", (2,))})
    assert [typed.value for typed in answers.fields.values()] == [-1, [1, 2]]
    assert len(answers.notes) == 1


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_and_pipes_are_never_followed(tmp_path):
    save(tmp_path / "private", A)
    (work := tmp_path / "work").mkdir()
    (work / "answers.txt").symlink_to(tmp_path / "private/answers.txt")
    (work / "folder").symlink_to(tmp_path / "private")
    os.mkfifo(work / "pipe.txt")
    link = ZipInfo("homework.py")
    link.external_attr = stat.S_IFLNK << 16
    with ZipFile(work / "code.zip", "w") as archive:
        archive.writestr(link, "../private/answers.txt")
    found = read_work(work)
    assert found.files == dict.fromkeys(["answers.txt", "folder", "pipe.txt", "homework.py"], b"")
    assert "never followed" in found.trouble


@pytest.mark.parametrize(
    "name", ["../x.txt", "/tmp/x.txt", "..\\x.txt", "C:\\x.txt", "a/../../x.txt"]
)
def test_no_path_leads_outside(tmp_path, name):
    (path,) = read_work(save(tmp_path / "work.zip", {name: b"a"})).files
    assert not {"", "..", "C:"} & set(path.replace("\\", "/").split("/"))


@pytest.mark.parametrize(
    ("entries", "trouble"),
    [
        ({"a.txt": bytes(3000)}, "a.txt is over"),
        ({f"{at}.txt": bytes(1900) for at in range(9)}, "unpacks to over"),
        ({f"{at}.jpg": b"" for at in range(21)}, "over 20 files"),
        ({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped({"4.zip": zipped(A)})})})}, "nested"),
    ],
)
def test_limits(tmp_path, monkeypatch, entries, trouble):
    for limit, value in {"MAX_FILE": 2000, "MAX_TOTAL": 10_000, "MAX_FILES": 20}.items():
        monkeypatch.setattr(submissions, limit, value)
    assert trouble in read_work(save(tmp_path / "work.zip", entries)).trouble


def test_no_damage_to_a_zip_passes_for_other_work(tmp_path):
    whole = zipped(A)
    for at in range(len(whole)):
        damaged = whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]
        work = read_work(save(tmp_path / "work", {"a.zip": damaged}))
        assert work.trouble or work.files == A


def test_a_written_zip_is_lazy_and_repeatable():
    entries = {"a/é.txt": b"a" * 1000, "run": b"#!/bin/sh"}
    assert unzipped(zip_chunks(entries.items())) == entries
    assert list(zip_chunks(entries.items())) == list(zip_chunks(entries.items()))
    source = iter(entries.items())
    assert next(zip_chunks(source)).startswith(b"PK")
    assert next(source)[0] == "run"
