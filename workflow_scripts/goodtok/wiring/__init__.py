"""What the rules ask of the package. Snakemake hands in its `workflow`, so nothing here imports it."""
