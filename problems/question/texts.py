"""The {{formulas}} in an instructor's text."""

import re

PLACEHOLDER = re.compile(r"\{\{([^{}\\\n$]{1,300})\}\}")


def formulas_in(texts: list[str]) -> list[str]:
    return [formula.strip() for text in texts for formula in PLACEHOLDER.findall(text)]
