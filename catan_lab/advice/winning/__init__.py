"""Advice by the chance of winning: who wins, which move is best, and how the chances went."""
