"""The machines that jobs run on: what a job asks of SLURM, which GPU it gets, and how it is stopped."""
