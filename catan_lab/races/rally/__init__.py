"""The Rally: a car crosses the island, and pays for each tile in its resource (rules R1 to R7)."""
