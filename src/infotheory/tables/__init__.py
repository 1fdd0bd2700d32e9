"""Many columns at once: binning, ranking, selection and networks."""
