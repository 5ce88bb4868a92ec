"""The rules engine: moves, the base game, a module for each race, and game files."""
