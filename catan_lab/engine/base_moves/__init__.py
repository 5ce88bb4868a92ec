"""The moves of the base game, by subject. `BaseGame` joins them, and says when each may be made."""
