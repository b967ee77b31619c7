"""A worked solution's table stays on the page, however wide or long it is."""

from io import BytesIO

from marks import drawn
from pypdf import PdfReader

from perceptutor.problems.sheet import Item, Sheet
from perceptutor.templates.handouts.files import solution

RIGHT_MARGIN = 550  # points, on letter paper


def test_a_wide_and_long_trace_stays_inside_the_margins():
    problem = drawn("learnp-trace", rule="learnpn", neurons=3, dimension=4, digits=6, steps=24)
    pdf = solution(Sheet("Title", [Item(problem)]))["solution.pdf"]
    places = []

    def note(operator, operands, cm, tm):
        if operator in (b"Tj", b"TJ"):
            places.append((tm[4] * cm[0] + cm[4], tm[5] * cm[3] + cm[5]))

    for page in PdfReader(BytesIO(pdf)).pages[:3]:
        page.extract_text(visitor_operand_before=note)
    assert 400 < max(x for x, _ in places) < RIGHT_MARGIN
    assert min(y for _, y in places) > 20
