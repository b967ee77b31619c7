"""What an author writes, from the settings to the sheet and the feedback."""

import re
import subprocess
import sys
import zipfile

import pytest
from course import Course, served
from marks import mark
from posed_questions import question
from pypdf import PdfReader

from perceptutor.course.authoring.toml_files import read_toml
from perceptutor.errors import BadInput
from perceptutor.problems.question import shown_order
from perceptutor.problems.sheet import Item, Sheet
from perceptutor.templates.documents.document import document
from perceptutor.templates.reports.marked import verdict_html
from perceptutor.templates.text.plain import plain_text

SAYING = r"""instructions = '\newcommand{\bias}{\beta}'
[[problem]]
kind = "question"
text = 'Find $\frac{1}{2} + \bias$.'
draw = { b = "pick(-7)" }
[[problem.part]]
name = "z"
answer = "1/2 + b"
mistakes = [{ name = "no-bias", answer = "1/2", say = 'Add *the bias* $\bias = {{b}}$ <script>.' }]
[[problem.part]]
name = "side"
choices = ["left", { text = "right", say = "It is **below** zero." }]
shuffle = false
answer = 1
"""
IN_A_FILE = '[[problem]]\nkind = "question"\nfile = "a/b/c/one.toml"\n'
ONE = """# The answer has {{bais}} in a comment.
text = '''
First line.
Second line.
'''
[[part]]
name = "a"
digits = 2
answer = 1
[[part]]
name = "b"
digits = 3
answer = 2
"""


def read(tmp_path, typed):
    path = tmp_path / "one.toml"
    path.write_text(f"instructions = '\\def\\net{{n}}'\ntext = {typed}")
    return read_toml(path)[1]["text"]


@pytest.mark.parametrize(
    "command", ["frac", "beta", "alpha", "eta", "xi", "times", "nu", "rho", "net", "norm{x}"]
)
def test_latex_between_double_quotes_is_refused(command, tmp_path):
    assert read(tmp_path, f"'$\\{command}$'") == f"$\\{command}$"
    name = command.removesuffix("{x}")
    with pytest.raises(BadInput, match=rf"one.toml, line 2: \\{name} .* single quotes"):
        read(tmp_path, f'"$\\{command}$"')
    with pytest.raises(BadInput, match=rf"one.toml, line 3: \\{name} "):
        read(tmp_path, f'"""It\'s "so".\n$\\{command}$"""')


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r'"$\\frac{1}{2} \\\\ \\nu$\nNext\tcolumn"', "$\\frac{1}{2} \\\\ \\nu$\nNext\tcolumn"),
        (r'"""\"\u00e9\nso\nx{{k}}"""', '"é\nso\nx{{k}}'),
        (r"""'"\frac"' # "\beta" """, r'"\frac"'),
    ],
)
def test_tomls_own_escapes_keep_their_meaning(typed, meant, tmp_path):
    assert read(tmp_path, typed) == meant


def in_a_file(tmp_path, text):
    course = Course.create(tmp_path, IN_A_FILE, generate=False)
    (course.folder / "a/b/c").mkdir(parents=True)
    course.write("a/b/c/one.toml", text)
    return course


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [
        ("Second", "{{bais}}", 4),
        ("Second", "$$ a\n+ \\foo $$", 5),
        ("Second", "![A net](net.png)", 4),
        ("Second", "${{1 + pi}} + x^2^3$", 4),
        ("line.\nSecond", "\\begin{equation}a\\label{a}\\end{equation}\\ref{a}\n\\ref{b}", 4),
        ("Second", "${{1/3 + 0*pi}}00$", 4),
        ("digits = 3", "digits = 33", 12),
        ("answer = 2", "choices = [1]\nanswer = 1", 13),
        ("answer = 2", "answer = 2\nmistakes = [{ name = 'm', answer = 3, say = '$\\foo$' }]", 14),
    ],
)
def test_an_error_has_its_own_file_and_line(tmp_path, right, wrong, line):
    course = in_a_file(tmp_path, ONE.replace(right, wrong))
    assert f"one.toml, line {line}: " in course.run("preview", status=2).stderr


def test_a_fault_in_the_instructions_or_in_a_later_edit_has_its_line(tmp_path):
    course = Course.create(tmp_path, "\n" + SAYING)
    course.edit("Find", "Find {{c}}")
    assert "assignment.toml, line 5, problem 1: in {{c}}" in course.run("generate", status=2).stderr
    course.write("assignment.toml", "\n" + SAYING.replace("beta}'", "beta} \\oops'"))
    assert "assignment.toml, line 2: \\oops" in course.run("preview", status=2).stderr


def test_say_is_markdown_and_only_then_needs_a_typesetter(tmp_path):
    course = Course.create(tmp_path, SAYING, ["ann"])
    assert "1/2 + β" in plain_text(course.read("handouts/ann/sheet.html"))
    course.hand_in("ann", {"answers.txt": "1.z = 0.5\n1.side = b\n"})
    course.grade()
    feedback = course.feedback("ann")
    assert "<em>the bias</em>" in feedback and "<strong>below</strong>" in feedback
    assert "β = −7 <script>." in plain_text(feedback) and " <script>." not in feedback

    def needs():
        course.run("export", "gradescope")
        (made,) = course.folder.rglob("autograder.zip")
        return zipfile.ZipFile(made).read("requirements.txt").decode()

    assert "typst==" in needs()
    course.write("assignment.toml", re.sub(r"say = .* \}", 'say = "Not so." }', SAYING))
    assert not re.search("typst|markdown|latex", needs())
    grading = (
        "import sys; from perceptutor.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "assert not {'markdown_it', 'latex2mathml'} & {*sys.modules}"
    )
    words = ["grade", course.folder, course.submissions, "--again"]
    subprocess.run([sys.executable, "-c", grading, *words], check=True, capture_output=True)
    assert "Not so." in course.feedback("ann")


def test_none_of_the_above_stays_last():
    part = {"choices": ["one", "two", "three", "*None of the above*."], "answer": 4}
    problems = [question({"which": part}, seed) for seed in range(12)]
    orders = {tuple(shown_order(one, one.kind.question.parts[0])) for one in problems}
    assert len(orders) > 2 and {order[-1] for order in orders} == {4}


def orders_of(*choices, **more):
    part = {"choices": [*choices], "answer": 1} | more
    problems = [question({"which": part}, seed) for seed in range(12)]
    return {tuple(shown_order(one, one.kind.question.parts[0])) for one in problems}


@pytest.mark.parametrize(
    "choice",
    ["A and B", r"Both A \& C", "Both (a) and (c).", "a, b, and c", "Only (b)", "Neither a) nor b)",
     "Same as option B", "A and C are correct", "C: the mean", "B and C only"],
)  # fmt: skip
def test_choices_that_speak_of_letters_keep_their_order(choice):
    assert orders_of("one", "two", "three", choice) == {(1, 2, 3, 4)}


@pytest.mark.parametrize("choice", ["A unit and a bias", "$f(a) + b$", "a + b", "A sum or a mean"])
def test_other_choices_with_letters_are_shuffled(choice):
    assert len(orders_of("one", "two", "three", choice)) > 2


@pytest.mark.parametrize("solution", ["Not so:\n- **D)** is ReLU", "The answer is A.", "See (b)."])
def test_choices_keep_the_letters_that_their_solution_names(solution):
    assert orders_of("one", "two", "three", "four", solution=solution) == {(1, 2, 3, 4)}


def test_a_choice_that_is_a_letter_stands_at_that_letter():
    orders = orders_of("$c$", "a + c", "b + c", "a", "0")
    assert len(orders) > 2 and {(order[0], order[2]) for order in orders} == {(4, 1)}


def test_numbers_are_drawn_for_which_the_text_has_a_value():
    table = {"draw": {"g": "pick(0, 0, 2)"}, "text": "{{1/g}}"}
    assert {question({"y": "g"}, seed, **table)["g"] for seed in range(12)} == {2}


def test_preview_shows_the_awkward_draws(tmp_path):
    settings = '[[problem]]\nkind = "question"\ntext = "Is it $w - {{g}}$?"\nanswer = "g"\n'
    course = Course.create(tmp_path, settings + 'draw = { g = "pick(-4, 0, 5)" }', generate=False)
    course.run("preview")
    pages = (
        PdfReader(course.folder / f"preview/{name}.pdf").pages for name in ("sheet", "awkward")
    )
    seen = "".join("".join(page.extract_text().split()) for some in pages for page in some)
    assert "−(−4)?" in seen and "−0?" in seen


def test_watch_follows_a_file_in_any_folder(page, tmp_path):
    course = in_a_file(tmp_path, ONE)
    with served("preview", course.folder, "--watch") as address:
        page.goto(address)
        page.wait_for_selector("#sheet >> text=Second line")
        course.write("a/b/c/one.toml", ONE.replace("Second", "![A dot](dot.svg) Third"))
        page.wait_for_selector("#error >> text=one.toml, line 4")
        course.write("a/b/c/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"/>')
        page.wait_for_selector("#sheet >> text=Third line")


@pytest.mark.parametrize(("formula", "is_entrywise"), [("u*v", True), ("2*u @ v", False)])
def test_an_entrywise_product_has_its_own_sign(formula, is_entrywise):
    problem = question({"y": formula}, draw={"u": "[1, 2]", "v": "[3, 4]"})
    solution = document(Sheet("", [Item(problem)]), solved=True).html().body
    assert ("⊙" in solution) == is_entrywise


@pytest.mark.parametrize(
    "value", ["{{z}}", "${{total}}$", "`{{b + 700}}`", "{{unseen}}", r"$\key$"]
)
def test_hints_hide_a_saying_with_a_value_that_is_not_printed(value):
    wrong = {"name": "no-bias", "answer": "700", "say": f"Say {value}.", "hint": f"Hint {value}."}
    choices = ["{{total}}", {"text": "other", "say": f"Pick {value}."}]
    parts = {
        "z": {"answer": "total", "mistakes": [wrong], "solution": "{{total}}"},
        "side": {"choices": choices, "shuffle": False, "answer": 1},
    }
    text = r"\newcommand{\key}{ {{z}} } Add {{b}}. <!-- {{total}} -->"
    problem = question(
        parts, draw={"b": "31", "unseen": "731"}, let={"total": "b + 700"}, text=text
    )
    verdict = mark(problem, {"z": 700, "side": "b"})
    assert plain_text(verdict_html(problem, verdict, hints=False)).count(" 731.") == 3
    hinted = verdict_html(problem, verdict, hints=True)
    assert "731" not in hinted and "a known mistake" in hinted


@pytest.mark.parametrize("setting", ['feedback = "hints"', "deadline = 2999-01-01 12:00:00"])
def test_stored_feedback_hides_only_the_saying_that_tells(tmp_path, setting):
    settings = SAYING.replace("<script>.'", "<script>.', hint = 'It is {{z}}.'")
    settings = f'{setting}\ntimezone = "UTC"\n{settings.replace("Find", "With {{ b }}, find")}'
    course = Course.create(tmp_path, settings, ["ann"])
    course.hand_in("ann", {"answers.txt": "1.z = 0.5\n"})
    course.grade()
    feedback = plain_text(course.feedback("ann"))
    assert "β = −7" in feedback and "It is" not in feedback and "6.5" not in feedback
