"""Checks, columns, encoding, counting and formulas: what every other layer stands on."""
