"""Exact and rough times for one racer, whatever the race."""
