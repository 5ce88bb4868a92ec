"""Marking the notebooks that a class hands in."""
