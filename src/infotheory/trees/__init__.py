"""Decision trees: the split scan, growing and pruning."""
