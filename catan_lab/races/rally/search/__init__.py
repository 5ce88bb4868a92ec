"""Searches among the Rally's routes and builds."""
