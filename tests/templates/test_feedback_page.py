"""The page that a student gets: its opening, its questions, its mathematics and its points."""

import re
import shutil
from random import Random
from xml.etree import ElementTree

import pytest
from browser import serious_violations
from course import TRACE, Course, answers_text

from perceptutor.course.assignment import held_sheets, open_assignment
from perceptutor.grader.credit import for_part
from perceptutor.problems.engine.working import attempt
from perceptutor.templates.handouts.starters import answers_txt
from perceptutor.templates.reports.mathml import answer, with_latex
from perceptutor.templates.reports.points import shares
from perceptutor.templates.reports.sentences import sentence
from perceptutor.templates.text.plain import plain_text

LONG_SUM = " + ".join(f"{k}*u^{k}" for k in range(2, 30))
OWN = f"""
[[problem]]
kind = "question"
text = "Let $k = {{{{k}}}}$."
draw = {{ k = "integers(1000, 9999)" }}
[[problem.part]]
name = "hidden_weights"
text = "Give the matrix."
answer = "[[k + 1, 0, 1, 2, 3, 4, 5, 6, 7, 8], [0, 1, 1, 2, 3, 4, 5, 6, 7, 8]]"
[[problem.part]]
name = "slope"
text = "Give the sum."
variables = ["u"]
answer = "{LONG_SUM}"
[[problem.part]]
name = "which"
text = "Which is it?"
choices = ["$x^2$ grows", "it <b>shrinks"]
answer = "1"
shuffle = false
"""
WRONG = {"hidden_weights": [[9] * 10] * 2, "slope": "u", "which": "b"}


def graded(parent, settings=""):
    """Ann makes one mistake in three traces, and gets the question wrong."""
    course = Course.create(parent, settings + TRACE * 3 + OWN)
    with open_assignment(course.folder) as (assignment, record):
        sheet = assignment.sheet(*held_sheets(assignment, record)[0])
    answers = [
        attempt(problem, *(m for m in problem.mistakes if m.name == "strict-threshold"))
        for problem in sheet.problems[:3]
    ]
    course.hand_in("ann", {"answers.txt": answers_txt(sheet, [*answers, WRONG])})
    course.hand_in("bob", {"answers.txt": answers_text(course.sheets()["bob"])})
    course.grade()
    return course, sheet.problems[3]["k"]


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    return graded(tmp_path_factory.mktemp("after"))


def test_a_mistake_in_three_problems_is_explained_once_at_the_top(after):
    course, _ = after
    text = " ".join(plain_text(course.feedback("ann")).split())
    assert text.count("You let the neuron fire only when its net input is above") == 1
    assert text.index("in problems 1, 2 and 3") < text.index("Problem 1.")
    assert text.count("hardlim(n) = hardlim(0) = 1") == 3
    assert not re.search("strict-threshold|Nielsen", course.feedback("ann"))
    assert course.results()["ann"]["problems"][0]["mistakes"] == ["strict-threshold"]


def test_a_choice_is_shown_in_its_words(after):
    chosen = re.findall(r'(?s)<div class="chosen">(.*?)</div>', after[0].feedback("ann"))
    assert [plain_text(one).strip() for one in chosen] == ["(b) it <b>shrinks", "(a) x² grows"]


def test_the_question_is_the_students_own_or_is_left_out(after, tmp_path):
    course, k = after
    assert f"<mn>{k}</mn>" in course.feedback("ann").rpartition("The question")[2]
    assert course.feedback("ann").count("The question</summary>") == 4
    assert not re.search("<(input|button|select|textarea|script)", course.feedback("ann"))

    course = course.copy(tmp_path)
    shutil.move(
        course.folder / "handouts/ann/sheet.html", course.folder / "handouts/bob/sheet.html"
    )
    shutil.rmtree(course.folder / "feedback")
    course.grade()
    for student in ("ann", "bob"):
        assert "The question" not in course.feedback(student)
    assert "✗ (b)" in " ".join(plain_text(course.feedback("ann")).split())


@pytest.mark.parametrize("setting", ['feedback = "hints"\n', "deadline = 2999-01-01T00:00:00Z\n"])
def test_no_key_is_anywhere_in_the_page_while_it_must_wait(after, tmp_path, setting):
    course, k = graded(tmp_path, setting)
    told = (f"<mn>{k + 1}</mn>", f"[[{k + 1},", "u^29", "Done rightly", "should be", "no mistake")
    assert all(words in after[0].feedback("ann") for words in told)
    body = course.feedback("ann").partition("<main>")[2]
    assert [words for words in told if words in body] == []
    assert "grows" not in plain_text(course.feedback("ann"))
    assert "Your first error" in body


def test_it_fits_a_phone_and_passes_axe(after, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((after[0].folder / "feedback/ann.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert serious_violations(page) == []


def test_shown_points_add_up():
    rng = Random(0)
    for _ in range(2000):
        weights = [rng.randint(1, 4) for _ in range(rng.randint(1, 9))]
        earned = [rng.choice([0, 1, 1, 0.5, 1 / 3]) for _ in weights]
        parts = [for_part("x", w / sum(weights), e) for w, e in zip(weights, earned, strict=True)]
        points = rng.choice([1, 2.5, 7, 10, 100])
        shown = shares(parts, points, is_question=True)
        total = points * sum(part.weight * part.share for part in parts)
        assert sum(one.offered for one in shown) == pytest.approx(points)
        assert sum(one.earned for one in shown) == pytest.approx(total, abs=0.00501)
        for one, share in zip(shown, earned, strict=True):
            assert share not in (0, 1) or one.earned == share * one.offered


def shape_of(html):
    """As in mfrac(1 2)."""

    def written(node):
        inner = " ".join(filter(None, map(written, node))) or node.text or ""
        is_plain = node.tag in ("span", "math", "mrow", "mi", "mn", "mo", "mtd", "mspace")
        return inner if is_plain else f"{node.tag}({inner})"

    return written(ElementTree.fromstring(html.replace("<wbr>", "")))


@pytest.mark.parametrize(
    ("typed", "shape"),
    [
        ("[[-1, 0], [0, 1/2]]", "[ mtable(mtr(− 1 0) mtr(0 mfrac(1 2))) ]"),
        ("-x^2/(1 + y)", "− mfrac(msup(x 2) 1 + y)"),
        ("1/2x", "1 / 2 x"),
        ("a/b/c", "a / b / c"),
        ("2**-k*sqrt(5)", "msup(2 − k) · msqrt(5)"),
        ("1.5e-7", "1.5 × msup(10 −7)"),
        ("w1 >= x_in", "msub(w 1) ≥ msub(x in)"),
    ],
)
def test_an_answer_is_typeset_as_it_was_typed(typed, shape):
    assert shape_of(answer(typed)) == shape


@pytest.mark.parametrize(
    "typed", ["0,5", "[1,5, 2]", "1 -2", "(1", "x^", "<b>&", "(" * 99 + ")" * 99, "x^-1/2", "e^x/2"]
)
def test_what_could_mislead_stays_text(typed):
    assert answer(typed) is None


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Says that $W_{2} W_1$ is <b>one</b>", "Says that W_2 W_1 is <b>one</b>"),
        (r"Has $\frac12 \|w\|^2$", "Has (1/2) ‖w‖^2"),
        ("It costs $5 and $6.", "It costs $5 and $6."),
    ],
)
def test_a_rubrics_latex_is_not_shown_as_source(typed, read):
    assert plain_text(f"<p>{with_latex(typed)}</p>").strip() == read


def test_any_typing_gives_sound_markup_with_all_its_digits():
    rng = Random(0)
    for _ in range(5000):
        typed = "".join(rng.choices("12x^/-*()[],. <e", k=rng.randint(1, 9)))
        if html := answer(typed, has_matrices=rng.random() < 0.5):
            assert re.findall("[12]", shape_of(html).replace("10", "")) == re.findall("[12]", typed)


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("The test is n >= 0, not n > 0.", ["n >= 0,", "n > 0."]),
        ("Work out e = t - a first, as a rule.", ["e = t - a"]),
        ("A bias is a weight, e.g. on a non-zero input. I said 3.", []),
        ("For p1 = [2, -1], a = 0", ["p1 = [2, -1],", "a = 0"]),
    ],
)
def test_a_sentence_keeps_its_words(text, formulas):
    html = sentence(text)
    assert [one.replace("&gt;", ">") for one in re.findall('data-text="(.*?)"', html)] == formulas
    assert plain_text(html).strip() == text


def test_a_transpose_raises_nothing_but_its_t():
    assert "TX" not in answer("X^TX", has_matrices=True).partition("<math")[2]
