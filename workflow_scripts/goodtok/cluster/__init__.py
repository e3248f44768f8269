"""Running on a SLURM cluster: what a job asks for, and what it does when its time runs out."""
