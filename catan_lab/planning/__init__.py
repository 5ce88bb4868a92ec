"""Choosing routes, builds and moves: candidate plans, their coarse values, and the searches over them."""
