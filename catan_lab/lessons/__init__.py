"""Predictions, experiments and self-checks for the probability course."""

from catan_lab.lessons.lesson import Lesson

__all__ = ["Lesson"]
