"""All use of the SLURM plugin's insides."""
