import json
import random
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptutor.grader.reading.text import decode, notebook_cells

UNICODE = ["utf-8", "utf-8-sig", "utf-16"]
WESTERN = ["1.b = –2", "1.b = -½\n1.c = 2×3", "José", "id,name\n1,Zoë\n", "1.W = [1,\xa02]", "a"]
NAMES = {
    "cp1250": "Łucja Wiśniewska", "cp1251": "Иван Петров", "cp1252": "François Côté",
    "cp1253": "Γιώργος Παπάς", "cp1254": "Şükrü Öztürk", "gbk": "王小明", "cp932": "山田 太郎",
}  # fmt: skip


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_short_files_with_one_unusual_character(encoding):
    assert [decode(text.encode(encoding)) for text in WESTERN] == WESTERN


@pytest.mark.parametrize(("encoding", "name"), NAMES.items())
def test_windows_code_pages(encoding, name):
    assert name in decode(f"id;name\ns1;{name}\n".encode(encoding))


@pytest.mark.parametrize("encoding", UNICODE)
def test_any_script(encoding):
    texts = ["1.b = −2", "1.b = √2", "id,name\n1,王小明\n2,Иван\n3,محمد\n", "1,Nguyễn 🙂", ""]
    assert [decode(text.encode(encoding)) for text in texts] == texts


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])), st.sampled_from(UNICODE))
def test_unicode_files_are_never_guessed_to_be_something_else(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_line_endings():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1",
        b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0",
        b"PK\3\4\x14\0\0\0\x08\0",
        bytes(64),
        zlib.compress(random.Random(1).randbytes(5001)),
    ],
    ids=["png", "jpeg", "zip", "zeros", "compressed"],
)
def test_binary_files_are_not_text(data):
    with pytest.raises(ValueError, match="not a text file"):
        decode(data)


def test_notebook_source_is_a_string_or_a_list():
    cells = [
        {"cell_type": "markdown", "source": "# Title"},
        {"cell_type": "code", "source": ["x = 1\r\n", "y = '−'"], "metadata": {"id": "a"}},
    ]
    data = json.dumps({"cells": cells}, ensure_ascii=False).encode("utf-8-sig")
    assert notebook_cells(data) == [("markdown", "# Title"), ("code", "x = 1\ny = '−'")]


@pytest.mark.parametrize(
    "data",
    [b"", b"x = 1", b"[]", b"{}", b'{"cells": [1]}', b'{"cells": null}', b"[" * 100_000],
    ids=lambda data: repr(data[:16]),
)
def test_other_files_are_not_notebooks(data):
    with pytest.raises(ValueError, match="not a Jupyter notebook"):
        notebook_cells(data)
