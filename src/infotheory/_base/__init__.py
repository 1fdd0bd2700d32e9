"""Checks, errors, kernels, threads and display: what every other layer stands on."""
