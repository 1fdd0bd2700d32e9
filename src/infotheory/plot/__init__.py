"""Plots. Each takes `ax=` and returns it. Needs the `plot` extra."""
