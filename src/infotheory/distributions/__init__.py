"""Distributions of one or many named variables."""
