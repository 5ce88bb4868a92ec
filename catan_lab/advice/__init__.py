"""What users ask for advice: plans, openings, hints, the review of a game, and times at a full table."""
