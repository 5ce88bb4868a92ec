"""Writing the course: notebooks, worksheets and the key, for one board or for a whole class."""
