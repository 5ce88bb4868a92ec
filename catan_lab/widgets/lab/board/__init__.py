"""The view in which a position is set up. It has a page for each part of it."""
