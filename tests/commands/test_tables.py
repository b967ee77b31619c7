from datetime import datetime

import pytest
from gradebooks import save, table
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from perceptutor.errors import BadInput
from perceptutor.files import tables
from perceptutor.files.tables import csv_bytes, read_rows

ROW = {"id": "00091", "score": "7,5", "comment": "Très bien; go on"}


def rows(tmp_path, data, required=("id", "score")):
    return read_rows(save(tmp_path / "overrides.csv", data), required)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('id,score,comment\n00091,"7,5",Très bien; go on\n', 2),
        ('sep=;\r\nID;Score;Comment\r\n;;\r\n00091;7,5;"Très bien; go on"\r\n', 4),
        ("Marks, week 2\n\nid\tscore\tcomment\t\n 00091 \t7,5\tTrès bien; go on\t\t\n\n", 4),
        ('"id", "score", "comment"\r"00091", "7,5", "Très bien; go on"\rid,score,comment', 2),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, line, encoding):
    assert rows(tmp_path, text.encode(encoding)) == [(line, ROW)]


def test_lines_are_counted_through_a_cell_of_several_lines(tmp_path):
    found = rows(tmp_path, b'id,score,comment\na,1,"one\ntwo"\nb,2\n')
    assert [(line, row["comment"]) for line, row in found] == [(2, "one\ntwo"), (4, "")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"id,score,comment\na,1,good, but late\n", 'line 2: "but late".*double quotes'),
        (b"id,score,comment,\na,1,good, but late\n", 'line 2: "but late"'),
        (b'id,score,comment\na,1,"good\nb,2,fine\n', "line 2: a cell that starts with"),
        (b"id,scor\na,1\n", 'For "score" it has "scor"'),
        (b"id,score,Score\na,1,2\n", "two columns are headed score"),
        (b"", "It is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "Save it as CSV"),
        (b"PK\3\4broken", "Save it as CSV"),
    ],
)
def test_nothing_is_lost_silently(tmp_path, data, message):
    with pytest.raises(BadInput, match=f"overrides.csv.*{message}"):
        rows(tmp_path, data)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS"])
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 3)
    with pytest.raises(BadInput, match="Remove"):
        rows(tmp_path, b"id,score\n" + b"a,1,,,\n" * 9)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Marks"], [], ["ID", "Score", "Deadline"]):
        sheet.append(row)
    sheet.append([91, 0.5, datetime(2026, 3, 9, 17, 30)])
    sheet.append([20260001234.0, 0.1 + 0.2, datetime(2026, 3, 9)])
    sheet["A4"].number_format, sheet["B4"].number_format = "00000", "0%"
    sheet["C5"].number_format = "d/m/yyyy"
    book.save(tmp_path / "marks.xlsx")
    assert read_rows(tmp_path / "marks.xlsx", ["id"]) == [
        (4, {"id": "00091", "score": "50%", "deadline": "2026-03-09 17:30:00"}),
        (5, {"id": "20260001234", "score": "0.3", "deadline": "2026-03-09"}),
    ]


def test_text_never_becomes_a_formula_and_numbers_stay_numbers():
    written = csv_bytes([["id", "x"], ["=1+1", -2.5], ["\t@SUM(A1)", None], ["-1+2", "+x"]])
    assert table(written) == [["id", "x"], ["'=1+1", "-2.5"], ["'\t@SUM(A1)", ""], ["'-1+2", "'+x"]]


def test_excel_is_told_when_a_file_is_not_ascii():
    assert csv_bytes([["id"], ["Åse"]]) == "\ufeffid\r\nÅse\r\n".encode()


@settings(
    derandomize=True, max_examples=150, suppress_health_check=list(HealthCheck), deadline=None
)
@given(st.lists(st.text("a1 ,;\t\n\"'=-+@|é李", max_size=6).map(str.strip), min_size=2, max_size=2))
def test_our_own_output_reads_back(tmp_path, cells):
    found = rows(tmp_path, csv_bytes([["id", "score", "comment"], ["s1", *cells]]))
    assert found == [(2, {"id": "s1", "score": cells[0], "comment": cells[1]})]
