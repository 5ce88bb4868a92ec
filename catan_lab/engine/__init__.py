"""The one rules engine: the state of a table, and the moves of the base game."""
