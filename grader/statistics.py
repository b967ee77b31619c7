"""What a class's results say about the class, and about the problems."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import correlation, fmean, median

from perceptutor.grader.result import Result, Status
from perceptutor.problems.kind import Problem

LEAST_FOR_CORRELATION = 5


@dataclass(frozen=True)
class ProblemSummary:
    number: int
    title: str
    mean: float | None  # the share of the points earned
    perfect: float | None  # the share of students with full marks
    discrimination: float | None  # the correlation of its score with that of the other problems


@dataclass(frozen=True)
class CommonMistake:
    name: str
    explanation: str
    problems: list[str]
    students: list[str]


@dataclass(frozen=True)
class Summary:
    statuses: Counter[Status]
    mean: float | None
    median: float | None
    tenths: list[int]  # how many scored 0 to 10%, 10 to 20%, and so on
    problems: list[ProblemSummary]
    mistakes: list[CommonMistake]


def summarise(problems: Sequence[Problem], results: Sequence[Result]) -> Summary:
    graded = [r for r in results if r.status is Status.GRADED and r.out_of]
    shares = [(r.score or 0) / r.out_of for r in graded]
    tenths = Counter(min(int(share * 10 + 1e-9), 9) for share in shares)
    return Summary(
        Counter(result.status for result in results),
        fmean(shares) if shares else None,
        median(shares) if shares else None,
        [tenths[tenth] for tenth in range(10)],
        [_problem(i, problem, graded) for i, problem in enumerate(problems)],
        _mistakes(problems, results),
    )


def _problem(i: int, problem: Problem, graded: Sequence[Result]) -> ProblemSummary:
    counted = [r.problems for r in graded if i < len(r.problems) and r.problems[i].out_of]
    counted = [scores for scores in counted if scores[i].score is not None]
    shares = [(scores[i].score or 0) / scores[i].out_of for scores in counted]
    others = [sum(s.score or 0 for s in scores if s is not scores[i]) for scores in counted]
    varied = len(set(shares)) > 1 and len(set(others)) > 1 and len(shares) >= LEAST_FOR_CORRELATION
    return ProblemSummary(
        i + 1,
        problem.kind.title,
        fmean(shares) if shares else None,
        fmean(share == 1 for share in shares) if shares else None,
        correlation(shares, others) if varied else None,
    )


def _mistakes(problems: Sequence[Problem], results: Sequence[Result]) -> list[CommonMistake]:
    explanations = {m.name: m.explanation for problem in problems for m in problem.kind.mistakes}
    students: dict[str, dict[str, None]] = defaultdict(dict)
    where: dict[str, set[str]] = defaultdict(set)
    for result in results:
        for score in result.problems:
            for name in score.mistakes:
                students[name][result.student] = None
                where[name].add(score.id)
    return [
        CommonMistake(
            name, explanations.get(name, ""), sorted(where[name], key=int), list(students[name])
        )
        for name in sorted(students, key=lambda name: (-len(students[name]), name))
    ]
