"""What a question's author says in feedback, which is Markdown."""

import re
from functools import lru_cache

from markupsafe import escape

from perceptutor.problems.kind import Problem
from perceptutor.problems.own_question import Question
from perceptutor.templates.text.plain import Writer, parse

# Grading loads no typesetter for words that have none of these.
MARKUP = re.compile(r"[$\\*`\n<~]|(?<!\d)%|\{\{|\]\(|--|\b_")


def marked_up(problem: Problem) -> list[str]:
    question = problem.kind.question
    return [text for text in question.sayings if MARKUP.search(text)] if question else []


def said(problem: Problem, text: str) -> tuple[str, str]:
    """In plain words, and as HTML if it ends in something that the author marked up."""
    if not (own := _authors_end(problem, text)):
        return text, ""
    from perceptutor.templates.documents.markup import Markup

    typeset = _html(Markup(problem, _no_picture, solved=True).typst(own))
    html = f"{escape(text.removesuffix(own))}{typeset}"
    return Writer().line([parse(html)]), html


def is_telling(problem: Problem, text: str) -> bool:
    """Whether it holds a value that the question does not print, and so may give a key away.

    Even a formula of printed values may be the key, and a value among the choices may settle them.
    """
    question = problem.kind.question
    if question and is_authors(problem, text) and _holds_a_word_key(question, text):
        return True
    if not question or not (own := _authors_end(problem, text)):
        return False
    from perceptutor.templates.documents.markup import Markup

    formulas = Markup(problem, _no_picture).formulas
    printed = map(formulas, (question.text, *(part.text for part in question.parts)))
    return bool(formulas(own).difference(*printed))


def _holds_a_word_key(question: Question, text: str) -> bool:
    keys = (words for part in question.parts for words in part.words)
    return any(re.search(rf"(?i)(?<!\w){re.escape(words)}s?(?!\w)", text) for words in keys)


def is_authors(problem: Problem, text: str) -> bool:
    question = problem.kind.question
    return bool(question and text.endswith(tuple(question.sayings)))


def _authors_end(problem: Problem, text: str) -> str:
    return max((one for one in marked_up(problem) if text.endswith(one)), key=len, default="")


def _no_picture(name: str, about: str) -> str:
    from perceptutor.templates.markup.source import Unsettable

    raise Unsettable("feedback has no pictures. Move this one into the solution.", name)


@lru_cache(maxsize=1024)
def _html(typst: str) -> str:
    from perceptutor.templates.documents.typeset import to_html

    body = to_html(f'#import "/textbook.typ": *\n{typst}').body.strip()
    return body[3:-4] if body.count("<p>") == 1 and re.fullmatch("(?s)<p>.*</p>", body) else body
