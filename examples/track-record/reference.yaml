# The reference models of the trial's track record. docs/track-record.md says how to run this, and what came out.
# Beside this file it needs hu.jsonl.bz2 and the makers' tokenizers, which that page lists.

languages: [hu]
models: [bpe-1000, bpe-4000, bpe-12000, unigram-4000, gpt2, llama3, qwen, tekken]
vary: {pretraining_seed: [1, 2]}

compute: {training_threads: 1, corpus_threads: 1, compile: false, checkpoint_seconds: 60}
cluster: {gpu: optional}

catalog:
  languages:
    hu:
      name: Hungarian novels
      corpus: {text: hu.jsonl.bz2, heldout_bytes: 200000, sample_bytes: 10000000}

  # Each budget is the least cost to a 1B model over the tokenizer's own, so all end at that model's compute.
  # Each branch ends where the model has read as much text as the dearest tokenizer's does in all.
  models:
    bpe-1000:
      {label: BPE 1k, tokenizer: bpe-1000, architecture: reference, pretraining: reference,
       budget: 0.624, changes: {branches: [0.758]}}
    bpe-4000:
      {label: BPE 4k, tokenizer: bpe-4000, architecture: reference, pretraining: reference,
       budget: 0.849, changes: {branches: [0.557]}}
    bpe-12000:
      {label: BPE 12k, tokenizer: bpe-12000, architecture: reference, pretraining: reference,
       budget: 1, changes: {branches: [0.473]}}
    unigram-4000:
      {label: Unigram 4k, tokenizer: unigram-4000, architecture: reference, pretraining: reference,
       budget: 0.813, changes: {branches: [0.582]}}
    gpt2:
      {label: GPT-2, tokenizer: gpt2, architecture: reference, pretraining: reference,
       budget: 0.473}
    llama3:
      {label: Llama 3, tokenizer: llama3, architecture: reference, pretraining: reference,
       budget: 0.524, changes: {branches: [0.903]}}
    qwen:
      {label: Qwen, tokenizer: qwen, architecture: reference, pretraining: reference,
       budget: 0.502, changes: {branches: [0.942]}}
    tekken:
      {label: Tekken, tokenizer: tekken, architecture: reference, pretraining: reference,
       budget: 0.618, changes: {branches: [0.765]}}

  tokenizers:
    bpe-1000: {train: {size: 1000, family: byte-bpe}}
    bpe-4000: {train: {size: 4000, family: byte-bpe}}
    bpe-12000: {train: {size: 12000, family: byte-bpe}}
    unigram-4000: {train: {size: 4000, family: unigram}}
    gpt2-whole: {checkpoint: gpt2}
    llama3-whole: {checkpoint: llama3}
    qwen-whole: {checkpoint: qwen}
    tekken-whole: {checkpoint: tekken}
    gpt2: {prune: gpt2-whole}
    llama3: {prune: llama3-whole}
    qwen: {prune: qwen-whole}
    tekken: {prune: tekken-whole}

  checkpoints:
    gpt2: {hub: openai-community/gpt2}
    llama3: {local: llama_models/llama3/tokenizer.model}
    qwen: {local: qwen_agent/utils/qwen.tiktoken}
    tekken: {local: mistral_common/data/tekken_240911.json}

recipes:
  architectures:
    reference: {layers: 3, width: 192, heads: 3, feed_forward: 576, dropout: 0, tied: false}
  pretraining:
    reference:
      objective: causal
      trains: everything
      length_in: bytes
      phases: [{steps: 2000, length: 288, warmup: 40}]
      batch: 8
      optimizer: muon
      learning_rate: 0.015
      embedding_rate_factor: 15
      output_rate_factor: 0.43
      cool_down: 0.4
      evaluate_every: 2000
