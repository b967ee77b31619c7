"""An instructor's text as Typst, with one student's values in it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import sympy

from perceptutor.problems.kind import Problem
from perceptutor.solutions.exact import Value, each, exact, shape
from perceptutor.solutions.formulas import Scope, Unworkable, check_names, names_in
from perceptutor.solutions.notation import show
from perceptutor.templates.documents.maths import Typst, string
from perceptutor.templates.markup.macros import shared_texts
from perceptutor.templates.markup.prose import read
from perceptutor.templates.markup.source import (
    CLOSE,
    HOLE,
    OPEN,
    RESERVED,
    Hole,
    Unsettable,
    revealed,
)
from perceptutor.templates.markup.tex import from_latex

TALLEST = 4  # entries of a vector that is set as a column
PLACES = 4  # of a value that is no fraction


def latex(value: Value) -> str:
    if isinstance(value, list):
        if len(shape(value) or ()) == 1 and len(value) > TALLEST:
            return rf"\left({', '.join(map(latex, value))}\right)"
        rows = value if len(shape(value) or ()) == 2 else [[x] for x in value]
        cells = r" \\ ".join(" & ".join(map(latex, row)) for row in rows)
        return rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"
    if isinstance(value, str | bool):
        words = re.sub(r"[{}$%&]", r"\\\g<0>", RESERVED.sub("", str(value)).replace("\\", ""))
        return rf"\text{{{words}}}"
    text = show(value)
    return text if re.fullmatch(r"[-\d.]+", text) else str(sympy.latex(exact(value)))


def _rounded(x: Value) -> Value:
    return sympy.Rational(show(x, PLACES)) if getattr(x, "is_Float", False) else x


@dataclass(frozen=True)
class Markup:
    problem: Problem
    picture: Callable[[str, str], str]  # Typst code for a file, given its description
    solved: bool = False  # so the text may show a part's answer
    opening: str = ""  # the text that stands before the problem

    def typst(self, text: str) -> Typst:
        pieces = self._read(text)
        return Typst("".join(one if isinstance(one, str) else self._set(one) for one in pieces))

    def formulas(self, text: str) -> set[str]:
        """Those whose values it prints: a command may bring one in, and a comment hides one."""
        holes = (one for one in self._read(text) if isinstance(one, Hole))
        found = (revealed(one)[2:-2] for hole in holes for one in re.findall(HOLE, hole.text))
        return {"".join(one.split()) for one in found if re.search(r"[^\W\d]", one)}

    def _read(self, text: str) -> list[str | Hole]:
        try:
            return read(text, shared_texts(self.problem, self.opening))
        except Unsettable as error:
            return [Hole("fault", text, str(error), error.quote)]

    def _set(self, hole: Hole) -> str:
        try:
            return self._filled(hole)
        except Unsettable:
            if self.problem.is_recent:
                raise
            return f"#{string(revealed(hole.text))};"  # it went out before it could be refused

    def _filled(self, hole: Hole) -> str:
        match hole.kind:
            case "fault":
                raise Unsettable(hole.about, hole.quote)
            case "picture":
                return f"#centred({self.picture(revealed(hole.text), hole.about)});"
            case "code":
                return f"#raw({string(self._code(hole.text))});"
            case "listing":
                return f"#raw({string(self._code(hole.text))}, block: true);"
            case "inline":
                return f"${self._maths(hole.text)}$"
            case "display":
                return f"$ {self._maths(hole.text)} $"
        return self._words(hole.text)

    def _value(self, hole: str, in_prose: bool = False) -> Value | None:
        """None where the braces are only braces."""
        problem, formula = self.problem, revealed(hole)[2:-2].strip()
        options = {name: value for name, value in problem.options.items() if name != "question"}
        values = options | problem.given
        if formula in values:
            return values[formula]
        if not problem.is_recent or not (in_prose or re.search(r"[^\W\d]", formula)):
            return None
        scope, written = Scope(values), revealed(hole)
        if question := problem.kind.question:
            from perceptutor.problems.question import scope_of

            scope = problem.key.steps if self.solved else scope_of(question, problem)
        try:
            own = [*scope.values, *scope.definitions]
            check_names(formula, own)
            if formula.isidentifier() and formula not in own:
                raise Unworkable(formula, f"nothing here is called {formula}")
            parts = {part.name for part in problem.kind.parts} & names_in(formula)
            if parts and not self.solved:
                why = f"it would give away the part {min(parts)}. To show that, name it under let"
                raise Unworkable(formula, why)
            if formula in scope.definitions and scope.definitions[formula].parameters:
                raise Unworkable(formula, "it is a function, so give it its arguments")
            value = scope.work_out(formula)
        except Unworkable as error:
            said = f"in {written}, {error} For LaTeX's own braces, write {{ {{."
            raise Unsettable(said, written) from None
        return each(_rounded, value)

    def _words(self, text: str) -> str:
        written, pieces = [], re.split(f"({HOLE})", text)
        for i, piece in enumerate(pieces):
            value = self._value(piece, in_prose=True) if i % 2 else piece
            if value is None or isinstance(value, str):
                written.append(f"#{string(revealed(piece) if value is None else value)};")
                continue
            shown = latex(value)
            if _is_crowded(value, "".join(pieces[max(i - 2, 0) : i]), pieces[i + 1]):
                shown = rf"\left({shown}\right)"
            written.append(f"${from_latex(shown)}$")
        return "".join(written)

    def _code(self, text: str) -> str:
        def put(found: re.Match[str]) -> str:
            if (value := self._value(found[0])) is None:
                return revealed(found[0])
            is_crowded = _is_crowded(value, text[: found.start()], text[found.end() :])
            return f"({show(value)})" if is_crowded else show(value)

        return re.sub(HOLE, put, text)

    def _maths(self, source: str) -> str:
        def put(found: re.Match[str]) -> str:
            value = self._value(found[0])
            return revealed(found[0]) if value is None else f"{OPEN}{latex(value)}{CLOSE}"

        filled = re.sub(HOLE, put, source)
        try:
            return from_latex(filled)
        except Unsettable as error:  # its quote may have values where the file has names
            is_there = error.quote in source
            raise Unsettable(str(error), error.quote if is_there else source) from None


def _is_crowded(value: Value, before: str, after: str) -> bool:
    """Whether a number in prose or code needs brackets, as in 3 - -2, -2**2 and 1/1/3."""
    if isinstance(value, list | str | bool):
        return False
    if re.search(rf"[\d{CLOSE}]$", before[-1:]):
        return True
    is_plain = re.fullmatch(r"[\d.]+", show(value))
    is_beside_a_sign = re.search(r"([-−+*/×·^] *|\w)$", before[-9:])
    return not is_plain and bool(is_beside_a_sign or re.match(r" *(\^|\*\*|[²³])", after))
