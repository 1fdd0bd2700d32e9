"""Counts or points to an estimate, in nats."""
