"""Sharing a test's cases between the usual run and `pytest --long`."""

import pytest


def long(*values):
    """A case that only `--long` runs."""
    return pytest.param(*values, marks=pytest.mark.long)


def first(count, cases):
    """All of these one-value cases, of which the usual run takes the first `count`."""
    return [case if place < count else long(case) for place, case in enumerate(cases)]
