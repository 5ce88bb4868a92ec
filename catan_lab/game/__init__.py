"""Playing, recording and loading one game."""
