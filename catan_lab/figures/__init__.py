"""Data in, plotly figure or SVG out."""
