"""Lets a long formula go on in the next line, which no browser does for MathML by itself."""

import re
from functools import lru_cache

FORMULA = re.compile(r'<math( display="block")?>(.*?)</math>', re.DOTALL)
TAG = re.compile(r"<(/?)[^<>]*?(/?)>")
BREAKS_AFTER = re.compile(r'(?:<mo[^<>]*>[=≈+−←]</mo>|<mspace width="[1-9][^<>]*>(?:</mspace>)?)\Z')
SIGN = "<mo>−</mo>"  # at the start of a piece, it belongs to what follows
SHORT = 300  # characters of MathML, which any phone has room for


def wrappable(html: str) -> str:
    return FORMULA.sub(lambda found: _in_pieces(found[0]), html)


@lru_cache(maxsize=4096)
def _in_pieces(formula: str) -> str:
    found = FORMULA.fullmatch(formula)
    if not found or len(formula) < SHORT or "mtable" in found[2][:30]:
        return formula
    inner, pieces, start, depth = found[2], [], 0, 0
    for tag in TAG.finditer(inner):
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if (
            depth == 0
            and tag.end() - start > len(SIGN)
            and BREAKS_AFTER.search(inner, max(start, tag.end() - 60), tag.end())
        ):
            # The empty term keeps the space that follows an operator.
            pieces.append(inner[start : tag.end()] + "<mi></mi>")
            start = tag.end()
    if not pieces:
        return formula
    opening = '<math displaystyle="true">' if found[1] else "<math>"
    joined = "<wbr>".join(f"{opening}{piece}</math>" for piece in [*pieces, inner[start:]])
    return f'<div class="formula">{joined}</div>' if found[1] else joined
