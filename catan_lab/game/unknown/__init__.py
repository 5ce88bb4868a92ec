"""Games with unknown cards: a "?" in the position, in a discard or in a move to the stash.

The record keeps what was typed. The engine plays on a *filling*, which is a guess for each "?", and which is revised
when a later move needs that. Users see only the cards that are certain.
"""
