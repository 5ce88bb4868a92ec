"""Checks of users' arguments. Each takes the argument's name, for its message."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeVar

from catan_lab.errors import CatanError, OverLimitError, ReadError, quote, suggest

T = TypeVar("T")


def as_builtin(value: Any) -> Any:
    """Python's own value for a NumPy scalar, and a dict for a pandas Series. Any other value is left as it is."""
    dimensions = getattr(value, "ndim", None)  # so as not to load either library
    if dimensions == 0:
        return value.item()
    if dimensions == 1 and hasattr(value, "to_dict") and value.index.is_unique:
        return value.to_dict()
    return value


def check_int(name: str, value: object, least: int, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number in range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
    raise ReadError(f"{name} must be a whole number {span}, not {quote(value)}")


def check_bool(name: str, value: object) -> bool:
    """`value`, if it is True or False. No other value stands in for them."""
    flag = as_builtin(value)
    if not isinstance(flag, bool):
        raise ReadError(f"{name} must be true or false, not {quote(value)}")
    return flag


def check_choice(name: str, value: object, choices: Iterable[str]) -> str:
    """`value`, if it is one of the words in `choices`."""
    allowed = list(choices)
    if not isinstance(value, str) or value not in allowed:
        raise ReadError(f"{name} must be one of {', '.join(allowed)}, not {quote(value)}{suggest(value, allowed)}")
    return allowed[allowed.index(value)]  # a plain str, even for NumPy's


def as_list(name: str, value: object) -> list[Any]:
    """The items of a list-like argument. A lone string is one item, not its letters."""
    if isinstance(value, str):
        return [value]
    # A NumPy array of no dimensions claims to be iterable, and is not.
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        raise ReadError(f"{name} must be a list, not {quote(value)}")
    return value.tolist() if hasattr(value, "tolist") else list(value)


def check_type(name: str, value: object, kind: type) -> None:
    """Refuse a value that is not of `kind`, which is `str` or one of the kit's public classes."""
    if not isinstance(value, kind):
        wanted = "text, in quotes" if kind is str else f"a cl.{kind.__name__}"
        raise ReadError(f"{name} must be {wanted}, not {quote(value)}")


def check_within_limit(name: str, value: object, least: int, limit: int) -> int:
    """As `check_int`, where the top of the range is the kit's own limit and not a rule of the game."""
    if isinstance(value, Integral) and int(value) > limit:
        raise OverLimitError(
            f"{name} must be a whole number from {least:,} to {limit:,}, which is the kit's limit, not {quote(value)}"
        )
    return check_int(name, value, least, limit)


def refuse_unknown(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    """Refuse the first given name that is not known. `what` says what it should be, as in "a rule option"."""
    for name in given:
        if name not in known:
            raise ReadError(f"{quote(name)} is not {what}{suggest(name, known)}: choose from {', '.join(known)}")


@contextmanager
def prefix_errors(where: str) -> Iterator[None]:
    """Begin the message of any refusal with where the fault is, as in "the node B2: "."""
    try:
        yield
    except CatanError as error:
        raise type(error)(where + error.cause, remedy=error.remedy) from None


def not_none(value: T | None) -> T:
    """A value that cannot be None at this point, such as the place of a move that builds. Not for users' input."""
    assert value is not None
    return value
