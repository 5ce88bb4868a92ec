"""The island: places, resources, the board and its text."""
