"""Playing a race to its end many times, quickly, on evenly spread dice."""
