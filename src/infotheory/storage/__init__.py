"""Distributions, results and fitted estimators as versioned JSON that runs no code."""
