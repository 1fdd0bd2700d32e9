"""The contingency table: counting it, and the formulas that read it."""
