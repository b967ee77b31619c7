"""Names the mistakes that explain a piece of work, typed or coded."""

from collections.abc import Callable, Sequence
from itertools import combinations

from perceptutor.problems.kind import Mistake
from perceptutor.solutions.textbooks import TEXTBOOKS, Textbook


def diagnose(
    known: Sequence[Mistake],
    explains: Callable[..., bool],
    work_under: Callable[..., object],
    pairs: bool = True,
) -> list[Mistake]:
    """The mistake, or else the pair, that accounts for everything the student did.

    If several fit only because the work is incomplete, none is named. If they fit because they
    give the very same work here, the commonest is: the table lists it first.
    """
    swaps = [mistake for mistake in known if mistake.swap]
    singles = [(mistake,) for mistake in swaps if explains(mistake)]
    doubles = (
        pair
        for pair in combinations(swaps, 2)
        if pairs and not pair[0].swap.keys() & pair[1].swap.keys() and explains(*pair)
    )
    fits: list[tuple[Mistake, ...]] = [*(singles or doubles)]
    rivals = [fit for fit in fits if [m.name for m in fit] != [m.name for m in fits[0]]]
    if singles:
        rivals = [fit for fit in rivals if work_under(*fit) != work_under(*fits[0])]
    return list(fits[0]) if fits and not rivals else []


def other_textbook(ours: Textbook, is_right_under: Callable[[Textbook], bool]) -> Mistake | None:
    """Names the first other convention under which the work is right."""
    for book in TEXTBOOKS.values():
        if book != ours and is_right_under(book):
            return Mistake(
                "other-textbook",
                f"Your work is right under the convention of {book.title}, but this course uses "
                "another.",
                "Books differ in small ways. Follow the rule exactly as the problem states it.",
            )
    return None
