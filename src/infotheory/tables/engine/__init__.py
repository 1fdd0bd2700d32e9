"""The encoded table, and the counting of many pairs of its columns at once.

A `Table` holds codes, in memory (`dense`, `sparse`) or chunk by chunk (`streamed`). A job is cut
into `tiles`. `codes` counts each tile, by histograms or `bit_planes`, into `TileCounts`, and those
become information by the exact sums of `scores`.
"""
