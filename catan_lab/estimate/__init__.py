"""The quick estimate of a race time, which takes microseconds and picks what is worth solving."""
