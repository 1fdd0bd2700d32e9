"""Iterative optimizers on arrays of probabilities, in nats."""
