"""Weighted graphs, routes and the exact solo model."""
