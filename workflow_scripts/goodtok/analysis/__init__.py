"""From per-run metrics to the numbers that are reported."""
