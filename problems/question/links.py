"""Which parts of a question build on which."""

from dataclasses import dataclass
from functools import lru_cache

from perceptutor.problems.kind import Kind
from perceptutor.problems.own_question import Part, Question
from perceptutor.problems.question.following import derivatives_in, gradient_in
from perceptutor.problems.question.layers import layer_of


@dataclass(frozen=True)
class Links:
    # For each part, the drawn numbers, helpers and other parts that it needs, however indirectly.
    uses: dict[str, frozenset[str]]
    checked: frozenset[str]  # the parts that meet a condition, and so have many right answers
    chain: frozenset[str]  # those that are calculated from another part, or that another is from
    starts: frozenset[str]  # those of the chain that need only the sheet's numbers


@lru_cache(maxsize=256)
def links_of(kind: Kind) -> Links:
    assert kind.question
    parts = [part for part in kind.question.parts if not part.rubric]
    uses = {p.name: kind.question.names_behind(p.check or p.answer) - {p.name} for p in parts}
    for i, part in enumerate(parts):
        uses[part.name] |= {
            one.name for one in parts[:i] if _is_passed_back(kind.question, one, part)
        }
    checked = frozenset(part.name for part in parts if part.check)
    later = {name for name in uses.keys() - checked if uses[name] & uses.keys()}
    earlier = {used for name in later for used in uses[name] & uses.keys()}
    return Links(uses, checked, frozenset(earlier | later), frozenset(earlier - later))


def _is_passed_back(question: Question, earlier: Part, later: Part) -> bool:
    """Whether the chain rule leads from the one to the other, as from dL/dz to dL/dw."""
    if not (later.answer and (gradient := gradient_in(earlier))):
        return False
    of, by = gradient
    layer = layer_of(question, of, by)
    behind = {by, *question.names_behind(layer.net if layer else by)}
    return any(top == of and end in behind for top, end in derivatives_in(question, later.answer))
