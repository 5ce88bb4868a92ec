"""A board: what lies on each tile, its text, and random boards."""
