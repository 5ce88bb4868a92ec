"""Each lesson's prediction, experiment and exercises, computed from a board. The prose is in notebooks/course."""
