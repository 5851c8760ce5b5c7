"""Checked, unchangeable records, and pydantic's reports as one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, ConfigDict, ValidationError

from gistlab.errors import InputError


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", from_attributes=True, allow_inf_nan=False)


@contextmanager
def validating() -> Iterator[None]:
    """Turn pydantic's report into an InputError that names the first field at fault."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])).replace("_", " ")
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(f'"{place}" is not valid: {cause}.' if place else f"{cause}.") from error
