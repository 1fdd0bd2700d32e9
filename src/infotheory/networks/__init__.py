"""Graphs of the dependencies among columns."""
