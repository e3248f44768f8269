# What `goodtok design` wrote for four languages and Python, with GPT-2's tokenizer as the rival.
# docs/design.md has the command and its results. Put your own sources into text/, beside this file.

languages: [text]
models: [t1, t2, t3]
counted_only: [t3]  # counting has ruled these out, so they are not trained
vary: {pretraining_seed: [1, 2, 3]}
target: 1B  # the model that you mean to train
budget: 1  # 4 trains four times as long

design:
  rivals: [rival1]

compute: {training_threads: 1, corpus_threads: 2, compile: false, checkpoint_seconds: 60}
cluster: {gpu: optional}

catalog:
  languages:
    text:
      name: The mixture
      corpus:
        text:
          English: text/en.jsonl.bz2
          Hungarian: text/hu.jsonl.bz2
          Russian: text/ru.jsonl.bz2
          Thai: text/th.jsonl.bz2
          Python: text/python
        weights: {English: 0.35, Hungarian: 0.15, Russian: 0.2, Thai: 0.15, Python: 0.15}
        heldout_bytes: 200000
        scored_bytes: 40000
        sample_bytes: 5000000
  models:
    t1: {label: Finalist 1, tokenizer: t1, pair: trial, architecture: trial, pretraining: trial}
    t2: {label: Finalist 2, tokenizer: t2, seed_offset: 1000, pair: trial, architecture: trial, pretraining: trial}
    t3: {label: openai-community/gpt2, tokenizer: t3, pair: trial, architecture: trial, pretraining: trial}
  tokenizers:
    t1-whole: {label: Finalist 1, finalist: 1}
    t1: {label: Finalist 1, prune: t1-whole}
    t2-whole: {label: Finalist 2, finalist: 2}
    t2: {label: Finalist 2, prune: t2-whole}
    t3-whole: {label: openai-community/gpt2, checkpoint: t3}
    t3: {label: openai-community/gpt2, prune: t3-whole}
    rival1: {label: openai-community/gpt2, checkpoint: rival1}
  checkpoints:
    t3: {hub: openai-community/gpt2}
    rival1: {hub: openai-community/gpt2}

recipes:
  architectures:
    trial: {layers: 2, width: 64, heads: 1, feed_forward: 192, dropout: 0.0, tied: false}
  pretraining:
    trial:
      learning_rate: [0.015, 0.03]
      batch: 8
      mixed_precision: true
      objective: causal
      phases: [{steps: 252, length: 292, warmup: 5}]
      trains: everything
      evaluate_every: 126
      length_in: bytes
      optimizer: muon
      embedding_rate_factor: 15.0
      output_rate_factor: 0.75
      cool_down: 0.4
      branches: [0.33]
      try_for: 0.2
