# How Snakemake talks to SLURM. Account, partitions, GPU type and limits are under `cluster` in the study's
# config: see docs/cluster.md. An option on the command line overrules its line here.

executor: slurm
jobs: 100        # in the queue at once
local-cores: 2   # for downloads, scoring, tables and figures, which run on the submitting host

retries: 3       # a time limit or a pre-emption uses none, and a fault that the user must mend gets none
keep-going: true
rerun-incomplete: true
latency-wait: 60 # seconds until a file from another node must be visible

slurm-requeue: true
slurm-status-command: squeue  # sacct hides jobs without accounting, and takes cancelled ones for running
slurm-logdir: logs/slurm
