"""The players, and the one loop that plays them."""
