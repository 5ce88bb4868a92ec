"""Bots and advice."""
