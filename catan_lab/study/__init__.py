"""Many games: their workers, folders and statistics."""
