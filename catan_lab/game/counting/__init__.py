"""Counting cards: what a player can work out about the cards that they have not seen."""

from catan_lab.game.counting.hidden import HiddenCards

__all__ = ["HiddenCards"]
