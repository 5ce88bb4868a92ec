"""What the lab, the map picker and the lessons' experiments are built from."""
