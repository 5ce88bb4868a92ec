"""The view in which a race is played, or recorded from a real table."""
