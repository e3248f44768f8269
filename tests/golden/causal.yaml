# A tiny causal study: twins from scratch, and twins that go on from the first of them with a changed tokenizer.
languages: [xx]
models: [small, large, extended, pruned]
compute: {training_threads: 1, corpus_threads: 1, compile: false}
cluster: {gpu: optional}

catalog:
  languages:
    xx:
      name: Demo
      also_scored_on: [yy]
      corpus: {dump: ../../examples/every-stage/data/demowiki-pages-articles.xml, segmenter: none, documents: paragraphs, heldout_bytes: 3000}
    yy:
      name: Kamisu
      corpus: {dump: ../../examples/demo/data/kamisuwiki.xml, segmenter: none, documents: paragraphs, heldout_bytes: 3000}
  tokenizers:
    small: {train: {size: 300, family: byte-bpe}}
    large: {train: {size: 420, family: byte-bpe}}
    extended: {extend: small, add: 40}
    pruned: {prune: small, size: 280}
  models:
    small: {label: Small, pair: size, tokenizer: small, architecture: tiny, pretraining: causal}
    large: {label: Large, pair: size, tokenizer: large, architecture: tiny, pretraining: causal}
    extended: {label: Extended, pair: change, tokenizer: extended, parent: small, pretraining: adapt}
    pruned: {label: Pruned, pair: change, tokenizer: pruned, parent: small, pretraining: adapt, equal: text}

recipes:
  architectures:
    tiny: {layers: 1, width: 32, heads: 2, feed_forward: 64, positions: 64}
  pretraining:
    causal: &causal
      objective: causal
      trains: everything
      phases: [{steps: 40, length: 64, warmup: 5}]
      batch: 4
      learning_rate: 5.0e-3
    adapt: {<<: *causal, new_embeddings: fvt}
