"""An encoded table, and the counts of many pairs of its columns at once."""
