"""Reading a number as a student gives it."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Real

import numpy as np

from catan_lab.board.resources import fold_text
from catan_lab.errors import ReadError, quote

PERCENT = "percent"  # the unit of a prediction that asks for a percentage

_NUMBER = r"\d{1,15}(?:\.\d{0,20})?|\.\d{1,20}"
_TYPED = re.compile(rf"(-?(?:{_NUMBER}))(?:\s*(?:/|⁄|in|out of)\s*({_NUMBER}))?\s*(%|percent|)")
_LARGEST = 1e300


def _read(typed: object) -> tuple[float, bool]:
    """The number, and whether it was written as a share of a whole: as a fraction, or with a percent sign."""
    if isinstance(typed, np.ndarray | np.generic) and typed.size == 1:
        typed = typed.item()
    if isinstance(typed, Decimal) and typed.is_finite():
        typed = float(typed)
    if isinstance(typed, Real) and not isinstance(typed, bool) and abs(typed) < _LARGEST:  # type: ignore[operator]
        return float(typed), isinstance(typed, Fraction) and typed.denominator != 1
    if isinstance(typed, str):
        text = fold_text(typed).strip()
        if re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)", text):
            raise ReadError(
                f"the comma in {quote(typed)} could mark thousands or decimals; leave it out, or use a point"
            )
        if found := _TYPED.fullmatch(text.replace(",", ".")):
            numerator, denominator, percent_sign = found.groups()
            divisor = Fraction(denominator or 1) * (100 if percent_sign else 1)
            if divisor != 0:
                return float(Fraction(numerator) / divisor), bool(denominator or percent_sign)
    raise ReadError(f'{quote(typed)} is not a number; write 0.25, 1/4, "1 in 4" or "25%"')


def read_number(typed: object) -> float:
    """A number, or a text such as "5/36", "1 in 6" or "13.9%"."""
    return _read(typed)[0]


def read_guess(typed: object, unit: str) -> float:
    """A prediction in its own unit. Where that is percent, 50, "50%" and "1 in 2" all give 50."""
    number, is_share = _read(typed)
    if unit != PERCENT:
        if isinstance(typed, str) and fold_text(typed).strip().endswith(("%", PERCENT)):
            raise ReadError(f"the question asks for a number of {unit}, not for a percentage")
        return number
    if is_share:
        return round(100 * number, 10)
    if 0 < number < 1:
        raise ReadError(f'{number:.4g} could mean "{100 * number:.4g}%" or "{number:.4g}%"; write the one you mean')
    return number
