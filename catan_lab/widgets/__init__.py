"""Interactive views around the figures."""
