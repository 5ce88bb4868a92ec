"""The options, the prices and a racer's position, stated once for every user of them."""
