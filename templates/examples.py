"""The public examples as code that needs only numpy: test_homework.py, and a notebook's cell."""

import inspect
import re
import textwrap
from functools import cache

from perceptutor.grader import compare
from perceptutor.grader.sandbox.inside import plain
from perceptutor.solutions import exact
from perceptutor.templates import trying
from perceptutor.templates.outline import Task

TEST_FILE = '''"""Tries the functions in homework.py on a few examples. In this folder, run:

    python -m pytest test_homework.py

Grading uses other cases of the same sorts. You need not read this file, or hand it in.
"""

{machinery}

TASKS = {tasks}


@functools.cache
def homework():
    """The names that homework.py defines, or why it cannot be loaded."""
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
    if not importlib.util.find_spec("homework"):
        return "There is no homework.py. Put it in the same folder as test_homework.py."
    try:
        with stopped_after(6 * TASKS[0]["patience"]):  # some libraries are slow to load
            return vars(importlib.import_module("homework"))
    except SyntaxError as error:
        return f"Python cannot read line {{error.lineno}} of your code: {{error.msg}}."
    except (Exception, SystemExit) as error:
        return f"The code outside your functions failed. {{in_words(error)}}"


EXAMPLES = {{
    f"{{task['name']}}, {{example['title']}}": (task, example)
    for task in TASKS
    for example in task["examples"]
}}


@pytest.mark.parametrize("which", EXAMPLES)
def test(which):
    task, example = EXAMPLES[which]
    if isinstance(names := homework(), str):
        pytest.fail(names, pytrace=False)
    fault = try_example(names.get(task["name"]), task, example)
    if fault == NOT_JUDGED:
        advice = " perceptutor check can." if "book" in task else ""
        pytest.skip(fault + advice)
    if fault:
        pytest.fail(fault, pytrace=False)


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "-ra"]))

# {outline}
'''

# The machinery is kept in a string, so that its names and the student's cannot clash.
NOTEBOOK_CELL = """# @title Run this cell once. It defines try_examples; you need not read it.
def try_examples(name):
    import sys
    import textwrap

    if "ipykernel" not in sys.modules:  # the grader has cases of its own
        return
    machinery = r'''
{machinery}
    '''
    tasks = {tasks}
    exec(textwrap.dedent(machinery), tools := {{}})
    task = next(task for task in tasks if task["name"] == name)
    for example in task["examples"]:
        fault = tools["try_example"](globals().get(name), task, example)
        if fault not in ("", tools["NOT_JUDGED"]):
            print(fault)
            return
        print(f"{{example['title']}}: {{fault or 'passed'}}")
    print("No example fails. Grading uses other cases of the same sorts.")"""


@cache
def _machinery(*also: str) -> str:
    """The grader's own comparison and trying.py, as one piece of source with the imports first."""
    borrowed = (exact.each, exact.entries, exact.shape, compare, plain, trying)
    source = "\n\n".join(re.sub(r'(?s)\A""".*?"""\n', "", inspect.getsource(b)) for b in borrowed)
    statement = r"(?m)^(?:from|import) .*\n"
    imports = {line for line in re.findall(statement, source) if "perceptutor" not in line}
    imports |= {f"import {module}\n" for module in also}
    body = re.sub(r"\n{4,}", "\n\n\n", re.sub(statement, "", source))
    return f"{''.join(sorted(imports, reverse=True))}\nValue = Any\n\n\n{body}"


def _literal(tasks: list[Task]) -> str:
    """One example to a line."""
    lines = []
    for task in tasks:
        head = {key: value for key, value in task.items() if key != "examples"}
        lines.append(f"    {repr(head)[:-1]}, 'examples': [")
        lines += [*(f"        {example!r}," for example in task["examples"]), "    ]},"]
    return "\n".join(["[", *lines, "]"])


def pytest_file(tasks: list[Task], outline: str) -> str:
    machinery = _machinery("functools", "importlib.util", "pytest", "sys")
    return TEST_FILE.format(machinery=machinery, tasks=_literal(tasks), outline=outline)


def examples_cell(tasks: list[Task]) -> str:
    indented = _literal(tasks).replace("\n", "\n    ")
    return NOTEBOOK_CELL.format(machinery=textwrap.indent(_machinery(), "    "), tasks=indented)
