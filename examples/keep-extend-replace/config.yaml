# Should an English GPT-2 that is to learn Italian keep its tokenizer, extend it or replace it?
#
#   goodtok run verdict --cores 2 --directory studies/adapted --configfile examples/keep-extend-replace/config.yaml
#
# This much training fits a laptop. On a GPU, name a whole Wikipedia, as in `corpus: {wiki: it}`, and raise `budget`.

languages: [it]
models: [keep, extend, replace]
vary: {pretraining_seed: [1, 2]}
budget: 1
notice: "Short example: a few minutes of training for each model, on Italian alone."

compute: {training_threads: 1, corpus_threads: 1, compile: false}
cluster: {gpu: optional}

catalog:
  languages:
    it:
      name: Italian
      also_scored_on: [en]
      corpus:
        file: itwiki-pages-articles-sample.xml.bz2
        source:
          folder: wikipedia
          url: https://raw.githubusercontent.com/diegoceccarelli/json-wikipedia/b63cce239ef71c1a1c9ea3a7c40382da7dd55e6d
          remote_names: {itwiki-pages-articles-sample.xml.bz2: src/test/resources/it/small-dump.xml.gz}
          licence: CC BY-SA 3.0
        documents: paragraphs  # Enough whole articles for an interval would take long to score.
        heldout_bytes: 20000
    en:
      corpus:
        file: enwiki-pages-articles-shortened.xml.bz2
        source:
          folder: wikipedia
          url: https://raw.githubusercontent.com/piskvorky/gensim/4.4.0/gensim/test/test_data
          remote_names:
            enwiki-pages-articles-shortened.xml.bz2: enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2
          licence: CC BY-SA 3.0
        segmenter: none
        documents: paragraphs
        heldout_bytes: 20000

  checkpoints:
    distilgpt2: {hub: distilbert/distilgpt2, licence: Apache-2.0}

  tokenizers:
    gpt2: {checkpoint: distilgpt2}
    extended: {extend: gpt2, add: 4000}
    italian: {train: {size: 16000, family: byte-bpe}}

  models:
    # The others start from this row, so it is scored too.
    distilgpt2: {label: Before adapting, checkpoint: distilgpt2, tokenizer: gpt2}
    keep: &twin {label: Keep, tokenizer: gpt2, pair: italian, parent: distilgpt2, pretraining: adapt}
    extend: {<<: *twin, label: Extend, tokenizer: extended}
    replace: {<<: *twin, label: Replace, tokenizer: italian}

recipes:
  pretraining:
    # The steps are those of the first twin. The others' are scaled to the same compute.
    adapt:
      objective: causal
      trains: everything
      new_embeddings: fvt
      phases:
        - {steps: 120, length: 128, warmup: 12}
      batch: 2
      learning_rate: 3.0e-4
      weight_decay: 0.01
      mixed_precision: true
      evaluate_every: 40
