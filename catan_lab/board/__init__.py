"""The island, the rules' options, the prices, and one racer's position."""
