"""Forecasts as users get them: distributions of own turns, with the best moves."""
