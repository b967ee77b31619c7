"""A question of an instructor's own, as data. question/ reads one, and makes a kind of it."""

import re
from difflib import SequenceMatcher
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from perceptutor.solutions.exact import Value
from perceptutor.solutions.formulas import Definition, names_in, variable
from perceptutor.solutions.formulas.unnamed import in_formulas
from perceptutor.solutions.notation.symbols import Symbols, with_slopes

RANDOM = frozenset({"integers", "decimals", "pick", "sample"})
Positive = Annotated[float, Meta(gt=0, le=10_000)]


class Table(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Wrong(Table, frozen=True):
    """A named mistake."""

    name: str
    answer: str
    say: str
    hint: str = ""


class Choice(Table, frozen=True):
    text: str
    say: str = ""  # to whoever picks it wrongly


class Criterion(Table, frozen=True):
    points: Annotated[float, Meta(ge=-10_000, le=10_000)]  # below 0, it is a deduction
    about: str = field(name="for")


Choices = Annotated[tuple[str | Choice, ...], Meta(max_length=26)]


class Part(Table, frozen=True):
    name: str = "answer"
    text: str = ""
    weight: Positive = 1
    solution: str = ""
    answer: str = ""
    digits: Annotated[int, Meta(ge=0, le=10)] | None = None
    mistakes: tuple[Wrong, ...] = ()
    choices: Choices = ()
    order: Choices = ()  # in the right order, unless `answer` gives that
    shuffle: bool = True
    variables: tuple[str, ...] = ()
    shapes: dict[str, str] = {}  # of the variables, where the author gives those as a table
    functions: tuple[str, ...] = ()  # left unnamed
    words: tuple[str, ...] = ()  # each is a right answer
    check: str = ""
    rubric: tuple[Criterion, ...] = ()
    form: Literal["prose", "sketch", "upload"] = "prose"  # if it has a rubric
    axes: tuple[float, float, float, float] = (-5, 5, -5, 5)  # of a sketch
    points: str = ""  # a formula for those that are plotted in a sketch

    @property
    def options(self) -> list[Choice]:
        listed = self.choices or self.order
        return [one if isinstance(one, Choice) else Choice(one) for one in listed]

    @property
    def out_of(self) -> float:
        return sum(max(criterion.points, 0) for criterion in self.rubric)

    @property
    def formulas(self) -> list[str]:
        if self.words:  # its mistakes are words too
            return []
        written = [self.answer, self.points, *(wrong.answer for wrong in self.mistakes)]
        return [formula for formula in written if formula]


class Question(Table, frozen=True):
    title: str = ""
    text: str = ""
    draw: dict[str, str] = {}
    let: dict[str, str] = {}
    require: tuple[str, ...] = ()
    parts: tuple[Part, ...] = field(name="part", default=())
    macros: str = ""  # LaTeX's, from the sheet's instructions

    @property
    def variables(self) -> tuple[str, ...]:
        """A part may list an earlier part among its own, which is then no variable."""
        parts = {part.name for part in self.parts}
        listed = (name for part in self.parts for name in part.variables if name not in parts)
        return tuple(dict.fromkeys(listed))

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self.parts for name in part.functions))

    def helpers_of(self, formula: str) -> list[str]:
        """The names under `let` that it uses, however indirectly."""
        lets = {head.partition("(")[0].strip(): body for head, body in self.let.items()}
        found = sorted(names_in(formula) & lets.keys())
        for name in found:
            found += sorted(names_in(lets[name]) & lets.keys() - {*found})
        return found

    def names_behind(self, formula: str) -> frozenset[str]:
        """The drawn numbers, helpers and parts that it needs, however indirectly."""
        definitions, found = self.definitions(), set[str]()
        waiting = [*names_in(formula)] if formula else []
        while waiting:
            name = waiting.pop()
            if name not in found and (name in definitions or name in self.draw):
                found.add(name)
                if definition := definitions.get(name):
                    waiting += names_in(definition.formula).difference(definition.parameters or ())
        return frozenset(found)

    def used_by(self, part: Part) -> set[str]:
        """The names that a part lists, or that its answer uses with no other part between."""
        helpers = self.definitions()
        answer = part.answer or "0"
        formulas = [answer, *(helpers[name].formula for name in self.helpers_of(answer))]
        return {*part.variables}.union(*map(names_in, formulas))

    def symbols(self, part: Part) -> Symbols:
        """Its own variables and functions, and those of the expressions that it builds on."""
        used, sources = self.used_by(part), [part]
        for other in reversed(self.parts[: self.parts.index(part)]):
            if other.variables and other.name in used:
                used |= self.used_by(other)
                sources.append(other)
        free = self.variables
        shapes = {n: one.shapes.get(n, "") for one in sources for n in one.variables if n in free}
        functions = dict.fromkeys(name for one in sources for name in one.functions)
        has_shapes = any(shapes.values())
        return Symbols((*shapes,), (*shapes.values(),) if has_shapes else (), (*functions,))

    def unknowns(self) -> dict[str, Value]:
        """What its variables and its unnamed functions are in a formula."""
        functions = {name: in_formulas(name) for name in with_slopes(self.functions)}
        return {name: variable(name) for name in self.variables} | functions

    def has_matrices(self, part: Part) -> bool:
        """Such a part is compared as it is written, and is never worked out as a formula."""
        return bool(part.variables and self.symbols(part).shapes)

    @property
    def random(self) -> list[str]:
        return [name for name, formula in self.draw.items() if names_in(formula) & RANDOM]

    @property
    def texts(self) -> list[str]:
        own = [[p.text, p.solution, *(choice.text for choice in p.options)] for p in self.parts]
        return [self.text, *(text for texts in own for text in texts)]

    @property
    def sayings(self) -> list[str]:
        """The Markdown that feedback shows."""
        said = [text for p in self.parts for one in p.mistakes for text in (one.say, one.hint)]
        return [text for text in said + [c.say for p in self.parts for c in p.options] if text]

    def definitions(self) -> dict[str, Definition]:
        """Everything that can be worked out again from other names, as `diff` must."""
        found = {n: Definition(f) for n, f in self.draw.items() if not names_in(f) & RANDOM}
        found |= {p.name: Definition(p.answer) for p in self.parts if p.answer}
        for head, formula in self.let.items():
            name, *parameters = re.findall(r"\w+", head)
            found[name] = Definition(formula, tuple(parameters) or None)
        return found


def difference(then: Question, now: Question) -> str:
    """Why answers to the one cannot be marked by the other, or "" if it is only a correction."""
    if then.draw != now.draw:
        return "draws other numbers"
    if [_layout(part) for part in then.parts] != [_layout(part) for part in now.parts]:
        return "has other parts or choices"
    for old, new in zip(then.parts, now.parts, strict=True):
        was, has = ([choice.text for choice in part.options] for part in (old, new))
        if any(text in was and text != before for before, text in zip(was, has, strict=True)):
            return f"lists the choices of {new.name} in another order"
    likeness = SequenceMatcher(None, _wording(then), _wording(now)).ratio()
    return "asks something else" if likeness < 0.5 else ""


def _wording(question: Question) -> list[str]:
    return " ".join([question.text, *(part.text for part in question.parts)]).split()


def _layout(part: Part) -> tuple[object, ...]:
    return part.name, len(part.choices), len(part.order), part.shuffle
