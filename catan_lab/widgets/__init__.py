"""Controls in a notebook: the lab, the replay, the map picker and the lessons' experiments."""
