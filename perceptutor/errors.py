"""The errors that a user can put right. Anything else is a fault of ours."""


class BadInput(Exception):
    """Its message names the file, the place and the remedy. Commands exit with status 2."""


class Unsolvable(BadInput):
    """These numbers or options make no problem that has an answer."""
