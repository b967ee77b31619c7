"""Why a person should look at some work. A concern is data, and its words are made only here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from perceptutor.words import some


class Reason(StrEnum):
    # These hold a student, until the problems have scores or the cause is gone.
    TROUBLE = "trouble"
    FAULT = "fault"
    NOT_RUN = "not-run"
    LACKING = "lacking"
    TWO_VERSIONS = "two-versions"
    STRAY_FILE = "stray-file"
    EDITED_MODULE = "edited-module"
    UNKNOWN_SHEET = "unknown-sheet"
    UNCODED = "uncoded"
    OTHER_SHEET = "other-sheet"
    RIVAL_WORK = "rival-work"
    FORMER_MEMBER = "former-member"
    UNREAD_FILE = "unread-file"
    UNREADABLE = "unreadable"
    OTHER_HOMEWORK = "other-homework"
    AWAITED = "awaited"
    CHANGED = "changed"
    CLASH = "clash"
    UNSURE_ITEM = "unsure-item"
    # These are flags. They change no score, and each stays until a person answers it.
    NOTE = "note"
    PARTLY_BLANK = "partly-blank"
    NO_ANSWERS = "no-answers"
    BLANK_HANDOUT = "blank-handout"
    NO_CODE = "no-code"
    OUR_SOLUTION = "our-solution"
    COPIED = "copied"
    SAME_FILE = "same-file"
    SAME_LINES = "same-lines"
    LATEST_OF_GROUP = "latest-of-group"
    POOLED = "pooled"
    DRAFT = "draft"
    LATENESS_UNCLEAR = "lateness-unclear"
    LATE_BUT_EXTENDED = "late-but-extended"
    LATE_ONE_DAY = "late-one-day"


@dataclass(frozen=True)
class Concern:
    reason: Reason
    pieces: tuple[str, ...] = ()  # problems or parts; none where it is about all the work
    names: tuple[str, ...] = ()  # of files, answers, functions or sheets
    others: tuple[str, ...] = ()  # students
    detail: str = ""

    @property
    def sentence(self) -> str:
        return self._filled(SENTENCES[self.reason])

    def with_remedy(self, student: str) -> str:
        """For a reader who is not at the desk, which has a button for each remedy."""
        remedy = self._filled(REMEDIES.get(self.reason, ""), student)
        return f"{self.sentence} {remedy}".strip()

    def _filled(self, words: str, student: str = "") -> str:
        pieces = some((piece or "the whole homework" for piece in self.pieces), 12)
        return words.format(
            pieces=pieces,
            Problems=f"Problem{'s' * (len(self.pieces) > 1)} {pieces}",
            are="are" if len(self.pieces) > 1 else "is",
            was="were" if len(self.names) > 1 else "was",
            names=some(self.names),
            others=some(self.others, 5),
            detail=self.detail,
            rows=" and ".join(f"{student},{piece},0" for piece in self.pieces[:3]),
        )


def merged(concerns: Sequence[Concern]) -> list[Concern]:
    """One for each cause, with all its pieces. Those that only ask for a score come last."""
    pieces: dict[Concern, dict[str, None]] = {}
    for concern in sorted(concerns, key=lambda concern: concern.reason is Reason.AWAITED):
        pieces.setdefault(replace(concern, pieces=()), {}).update(dict.fromkeys(concern.pieces))
    return [replace(cause, pieces=tuple(found)) for cause, found in pieces.items()]


NO_EFFECT = "The score does not take this into account."
ELSEWHERE = "but may be in {names}, which {was} not read in full."
DROPPED = "On some platforms, handing in again drops the earlier files."
SENTENCES = {
    Reason.TROUBLE: "{detail}",
    Reason.FAULT: "{detail}",
    Reason.NOT_RUN: "{detail}",
    Reason.LACKING: "{Problems} may fail only for what we lack. {detail}",
    Reason.TWO_VERSIONS: "Problem {pieces} fails, but {names} has another version, not graded.",
    Reason.STRAY_FILE: (
        "For problem {pieces} we could only look in {names}, which may be for another homework."
    ),
    Reason.EDITED_MODULE: (
        "{Problems} would earn more with the student's own edits to the course's {names}."
    ),
    Reason.UNKNOWN_SHEET: "The work carries no known sheet code.",
    Reason.UNCODED: (
        "The answers carry no sheet code, and this student has had more than one sheet; the newest "
        "is {names}."
    ),
    Reason.OTHER_SHEET: "The work goes with the code {names}, which is that of {detail}.",
    Reason.RIVAL_WORK: "{others} handed in different work, and it is not clear whose should count.",
    Reason.FORMER_MEMBER: (
        "Work by {others} was handed in while they were grouped together. Does it still count here?"
    ),
    Reason.UNREAD_FILE: f"{{Problems}} {{are}} blank, {ELSEWHERE}",
    Reason.UNREADABLE: "These answers could not be read: {names}.",
    Reason.OTHER_HOMEWORK: "The code defines {names}, so it may be for another homework.",
    Reason.AWAITED: "{Problems} {are} waiting for a score.",
    Reason.CHANGED: "The work has changed since it was given a score for {pieces}.",
    Reason.CLASH: "The marks for {pieces} disagree.",
    Reason.UNSURE_ITEM: "The mark for {pieces} ticks an item that has left the rubric.",
    Reason.NOTE: "{detail}",
    Reason.PARTLY_BLANK: f"{{pieces}} {{are}} blank, {ELSEWHERE}",
    Reason.NO_ANSWERS: f"There is a file of code, but there are no typed answers. {DROPPED}",
    Reason.BLANK_HANDOUT: "No answer is typed in. It may be the blank handout, sent by mistake.",
    Reason.NO_CODE: f"There are typed answers, but there is no code. {DROPPED}",
    Reason.OUR_SOLUTION: (
        f"The code of {{names}} is the reference solution, word for word. {NO_EFFECT}"
    ),
    Reason.COPIED: (
        "{Problems} {are} answered wrongly for this sheet and exactly right for the sheet "
        f"of {{others}}. {NO_EFFECT}"
    ),
    Reason.SAME_FILE: (
        "{names} is identical to a file from {others}. Right answers to the same sheet can be. "
        + NO_EFFECT
    ),
    Reason.SAME_LINES: (
        "Much of this code is the same as that of {others}, but for names and comments, and few "
        f"others wrote those lines. {NO_EFFECT}"
    ),
    Reason.LATEST_OF_GROUP: "{others} handed in different work. The latest counts: {detail}'s.",
    Reason.POOLED: "{others} handed in different files, which were marked together.",
    Reason.DRAFT: "In Moodle this is a draft: the student did not press Submit.",
    Reason.LATENESS_UNCLEAR: (
        'The worksheet says "{detail}", which cannot be read for certain, so no late penalty '
        "applies."
    ),
    Reason.LATE_BUT_EXTENDED: (
        "Marked late, but with no time. With the extension, no penalty applies."
    ),
    Reason.LATE_ONE_DAY: "Marked late, but with no time, so one day counts.",
}

GIVE_SCORES = (
    "Look at the work, then add a row for each such problem, as in {rows} under id,problem,score "
    "in overrides.csv, with the score that you give. The other problems keep their computed marks."
)
NAME_THE_SHEET = (
    "To say which sheet to mark it against, put that code in a sheet column of overrides.csv."
)
SET_DAYS = "To change that, set days_late in overrides.csv."
AT_THE_DESK = "Settle it at the desk, or in an overrides file."
REMEDIES = {
    Reason.FAULT: "Mark it in overrides.csv, or ask for it again.",
    Reason.NOT_RUN: (
        "You can grade on Linux 5.13 or later with libseccomp, or on Gradescope. Or read that "
        "code, and then grade again with --trust-code."
    ),
    Reason.LACKING: (
        "If it is the course's to provide, install it beside Perceptutor or list it under data, "
        "and grade again. If not, ask for it, or give a score at the desk or in overrides.csv."
    ),
    Reason.TWO_VERSIONS: f"Remove one version, and grade that work again. Or: {GIVE_SCORES}",
    Reason.STRAY_FILE: GIVE_SCORES,
    Reason.EDITED_MODULE: GIVE_SCORES,
    Reason.UNKNOWN_SHEET: NAME_THE_SHEET,
    Reason.UNCODED: NAME_THE_SHEET,
    Reason.OTHER_SHEET: NAME_THE_SHEET,
    Reason.RIVAL_WORK: "Say at the desk whose work counts, or give scores in overrides.csv.",
    Reason.FORMER_MEMBER: "Say so at the desk, or give scores in overrides.csv.",
    Reason.UNREAD_FILE: GIVE_SCORES,
    Reason.UNREADABLE: f"Accept or refuse each at the desk. Or: {GIVE_SCORES}",
    Reason.OTHER_HOMEWORK: GIVE_SCORES,
    Reason.AWAITED: "Give it at the desk or in an overrides file.",
    Reason.CHANGED: "Mark it again at the desk, or in the newest overrides-to-mark file.",
    Reason.CLASH: AT_THE_DESK,
    Reason.UNSURE_ITEM: "Settle it at the desk.",
    Reason.LATENESS_UNCLEAR: SET_DAYS,
    Reason.LATE_ONE_DAY: SET_DAYS,
}
