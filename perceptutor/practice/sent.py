"""Reads what a page sent."""

from typing import TypeVar

import msgspec
from flask import request

from perceptutor.errors import BadInput

Form = TypeVar("Form")


def sent(form: type[Form]) -> Form:
    try:
        return msgspec.convert(request.get_json(), form)
    except (msgspec.ValidationError, RecursionError) as error:
        raise BadInput(f"every box must be filled in, and within its limits ({error}).") from None
