"""The DataFrame in which results give their tables."""

import math
from typing import Any

import pandas as pd


class RoundedFrame(pd.DataFrame):
    """An ordinary DataFrame that shows its texts whole and its numbers rounded. The values themselves stay exact."""

    @property
    def _constructor(self) -> type["RoundedFrame"]:
        return RoundedFrame

    def _rounded(self) -> pd.DataFrame:
        """With two decimals, or three in a column that stays under 1, such as one of chances."""
        shown = pd.DataFrame(self).copy()
        for position, (_, column) in enumerate(self.items()):
            if pd.api.types.is_float_dtype(column):
                decimals = 2 if column.abs().between(1, math.inf, inclusive="neither").any() else 3
                shown.isetitem(position, (column.round(decimals) + 0.0).array)  # adding 0 turns -0.0 into 0.0
        return shown

    def _repr_html_(self) -> Any:
        with pd.option_context("display.max_colwidth", None):
            return self._rounded()._repr_html_()  # type: ignore[operator]

    def __repr__(self) -> str:
        with pd.option_context("display.max_colwidth", None, "display.max_columns", None):
            return repr(self._rounded())
