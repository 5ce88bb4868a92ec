"""The state of a game in play, and the base game's moves."""
