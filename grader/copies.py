"""Evidence of copying: answers that are wrong for a student's own sheet and right for another's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from hashlib import sha256

from perceptutor.grader.reading.answers import Answers
from perceptutor.grader.result import Result
from perceptutor.grader.submission import Marked, typed_for
from perceptutor.grader.verdict import Verdict
from perceptutor.problems.kind import Problem, Values
from perceptutor.problems.sheet import Sheet
from perceptutor.solutions.exact import entries
from perceptutor.solutions.notation import show

# With fewer numbers than this, or less variety among them, two students can agree by chance.
LEAST_NUMBERS = 12
LEAST_VARIETY = 4


def is_distinctive(answers: Values) -> bool:
    numbers = [x for x in entries(list(answers.values())) if not isinstance(x, str)]
    return len(numbers) >= LEAST_NUMBERS and len(set(numbers)) >= LEAST_VARIETY


def fingerprint(problem: Problem, answers: Values) -> str:
    """Equal for equal answers, to the digits that the sheet asks for."""
    shown = [show(answers[n], f.digits) for n, f in problem.fields.items() if n in answers]
    return sha256("\n".join(shown).encode()).hexdigest()[:20]


def fingerprints(
    sheet: Sheet, answers: Answers, verdicts: Iterable[Verdict | None]
) -> tuple[dict[str, str], dict[str, str]]:
    """Of the student's right answers and of their unexplained ones, by problem number."""
    right: dict[str, str] = {}
    unexplained: dict[str, str] = {}
    for number, (item, verdict) in enumerate(zip(sheet.items, verdicts, strict=True), 1):
        typed = typed_for(answers, number, item.problem)
        values = {name: t.value for name, t in typed.items() if t.value is not None}
        values = {name: v for name, v in values.items() if not item.problem.fields[name].by_hand}
        if not (item.personal and verdict and is_distinctive(values)):
            continue
        if verdict.credit == 1:
            right[str(number)] = fingerprint(item.problem, values)
        elif verdict.slips > 1 or verdict.credit < 0.5:  # more than a slip can account for
            unexplained[str(number)] = fingerprint(item.problem, values)
    return right, unexplained


def file_prints(files: Mapping[str, bytes], answers: Answers, marked: Marked) -> dict[str, str]:
    """Of the files that hold work. A blank starter is the same for everyone."""
    names = list(answers.files[:1]) if answers.fields else []
    if marked.code and any(v and v.checks for v in marked.verdicts):
        names.append(marked.code.filename)
    return {name: sha256(b"".join(files[name].split())).hexdigest()[:20] for name in names}


Evidence = dict[str, list[tuple[str, str]]]  # by student: a sentence, and whom it is about


def _identical_files(results: list[Result]) -> Evidence:
    owners: dict[str, list[str]] = defaultdict(list)
    for result in results:
        for digest in set(result.files.values()):
            owners[digest].append(result.student)
    evidence: Evidence = defaultdict(list)
    for result in results:
        for name, digest in result.files.items():
            if others := [one for one in owners[digest][:6] if one != result.student]:
                said = (
                    f"{name} is identical to a file from {', '.join(others)}. Right answers to the "
                    "same sheet can be. The score does not take this into account."
                )
                evidence[result.student].append((said, others[0]))
    return evidence


def find_copies(
    results: Iterable[Result], keys: Mapping[str, Mapping[str, str]]
) -> dict[str, list[str]]:
    """Sentences for the instructor, by student."""
    return {
        student: [said for said, _ in found]
        for student, found in evidence_of_copies(results, keys).items()
    }


def evidence_of_copies(
    results: Iterable[Result], keys: Mapping[str, Mapping[str, str]]
) -> Evidence:
    """`keys` has the fingerprints of each student's keys."""
    results = list(results)
    owners: dict[tuple[str, str], set[str]] = defaultdict(set)
    for student, prints in [*keys.items(), *((r.student, r.right) for r in results)]:
        for number_and_print in prints.items():
            owners[number_and_print].add(student)
    evidence = _identical_files(results)
    for result in results:
        for number, answers in result.unexplained.items():
            others = owners.get((number, answers), set())
            # Answers that suit several sheets are common property.
            if len(others) == 1 and result.student not in others:
                said = (
                    f"The answers to problem {number} are wrong for this sheet and exactly right "
                    f"for the sheet of {min(others)}. The score does not take this into account."
                )
                evidence[result.student].append((said, min(others)))
    return evidence
