"""The kit's players, what they can see, and the one loop that plays them."""
