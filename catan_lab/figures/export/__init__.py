"""A figure, with the user's edits, as a picture or a file."""
