"""A class's statistics and the evidence of copying, on classes of a few students."""

from dataclasses import replace

import numpy as np
import pytest
from marks import worth

from perceptutor.grader.copies import find_copies, fingerprints, is_distinctive
from perceptutor.grader.reading.answers import Answers, Typed
from perceptutor.grader.result import Result, Score, Status
from perceptutor.grader.statistics import CommonMistake, ProblemSummary, summarise
from perceptutor.problems.kind import Field, Kind, Mistake, Problem
from perceptutor.problems.sheet import Item, Sheet
from perceptutor.solutions.textbooks import HAGAN

KIND = Kind(
    "list", "A list", "", fields=lambda _: [Field("x", (12,))], mistakes=[Mistake("b", "Why.", "")]
)
PROBLEM = Problem(KIND, HAGAN, {})
SCORES = [(10, 10), (0, 0), (5, 4), (10, 2), (1, 9)]


def result(*scores, student="ann", status=Status.GRADED, mistakes=(), out_of=10, **prints):
    named = dict(mistakes)
    problems = [Score(str(i), s, out_of, named.get(i, ())) for i, s in enumerate(scores, 1)]
    total = sum(score or 0 for score in scores)
    return Result(student, status, total, out_of * len(scores), problems, **prints)


def summary(rows, *more):
    return summarise(["A list"] * 2, [*(result(*row) for row in rows), *more])


def test_only_graded_students_count():
    found = summary(SCORES, result(0, 0, status=Status.MISSING), result(0, 0, out_of=0))
    assert found.statuses == {Status.GRADED: 6, Status.MISSING: 1}
    assert (found.mean, found.median) == (pytest.approx(0.51), 0.5)
    assert found.tenths == [1, 0, 0, 0, 1, 1, 1, 0, 0, 1]
    r = pytest.approx(np.corrcoef(np.transpose(SCORES))[0, 1])
    assert found.problems == [
        ProblemSummary(1, "A list", pytest.approx(0.52), 0.4, r),
        ProblemSummary(2, "A list", pytest.approx(0.5), 0.2, r),
    ]


def test_a_score_on_the_edge_of_a_tenth_is_in_the_upper_one():
    assert summary([], result(2.4, out_of=3)).tenths[8] == 1  # in floats, 2.4 / 3 < 0.8


def test_a_problem_that_a_student_has_no_score_for_leaves_them_out():
    assert summary([(10, 4), (10, None), (10,)]).problems[1].mean == 0.4


def test_an_empty_class_has_no_averages():
    found = summary([])
    assert (found.mean, found.median, found.tenths) == (None, None, [0] * 10)
    assert found.problems[0] == ProblemSummary(1, "A list", None, None, None)


@pytest.mark.parametrize(
    ("rows", "r"),
    [(SCORES[:4], None), ([(10, k) for k in range(5)], None), ([(0, 9)] * 4 + [(9, 0)], -1)],
)
def test_discrimination_needs_five_students_and_scores_that_differ(rows, r):
    assert [p.discrimination for p in summary(rows).problems] == pytest.approx([r, r])


def test_the_commonest_mistake_comes_first_and_counts_a_student_once():
    ann = result(*[0] * 10, mistakes={2: ["a", "b"], 10: ["b"]})
    bob = result(0, 0, student="bob", mistakes={2: ["b"]})
    assert summary([], ann, bob).mistakes == [
        CommonMistake("b", "", ["2", "10"], ["ann", "bob"]),
        CommonMistake("a", "", ["2"], ["ann"]),
    ]
    told = [replace(bob, problems=[Score("1", 0, 1, ["b"], told=[why])]) for why in ("So.", "No.")]
    assert [mistake.explanation for mistake in summary([], *told).mistakes] == ["No.", "So."]


@pytest.mark.parametrize(
    ("numbers", "enough"),
    [([1, 2, 3, 4] * 3, True), (list(range(11)), False), ([1, 2, 3] * 9, False)],
)
def test_short_or_dull_answers_are_no_evidence(numbers, enough):
    assert is_distinctive({"x": numbers}) == enough


@pytest.mark.parametrize(
    ("verdict", "personal", "right", "unexplained"),
    [
        (worth(1), True, ["2"], []),
        (worth(0.5, slips=1), True, [], []),
        (worth(0.49), True, [], ["2"]),
        (worth(0.8, slips=2), True, [], ["2"]),
        (worth(0, slips=9), False, [], []),
        (None, True, [], []),
    ],
)
def test_which_answers_are_compared_with_other_sheets(verdict, personal, right, unexplained):
    answers = Answers(None, {"2.x": Typed("", list(range(12)))}, (), ())
    sheet = Sheet("", [Item(PROBLEM), Item(PROBLEM, personal=personal)])
    prints = fingerprints(sheet, answers, [worth(0), verdict])
    assert [list(found) for found in prints] == [right, unexplained]


def test_a_copy_is_reported_only_when_one_other_student_owns_the_answers():
    ann, bob = result(unexplained={"1": "x"}), result(student="bob", right={"1": "x"})
    key = {"1": "x"}
    assert "sheet of bob." in find_copies([ann, bob], {})["ann"][0]
    assert not find_copies([ann, bob], {"cy": key})
    assert not find_copies([ann], {"ann": key})
    assert not find_copies([ann], {"bob": {"2": "x"}})
