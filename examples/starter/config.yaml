# This study's changes to goodtok's defaults, which are the paper's study at full size.
# `goodtok run plan` says what the selection costs, and `check` whether it will run here.

languages: [tr]
models: [mono, mbert]
tasks: [pos]
seeds: [1, 2, 3]

contact: null  # your e-mail address or URL; Wikimedia asks for one

# For `goodtok run --profile slurm`. With null, SLURM takes its default.
cluster:
  account: null
  cpu_partition: null
  gpu_partition: null
  gpu_type: null
  gpu_minutes: 240
  cpu_minutes: 240
