"""A game as users get it: its moves as text, its file, its history and its pictures."""
