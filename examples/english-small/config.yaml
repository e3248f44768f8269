# The paper's controlled comparison on real English text, small enough for a laptop:
#
#   snakemake scores table3 fig1b fig1c --cores 2 --configfile examples/english-small/config.yaml
#
# It shows that each stage learns. With 206 Wikipedia pages, it says nothing about which tokenizer is better.

languages: [en]
models: [monomodel-monotok, monomodel-mberttok, mbertmodel-monotok, mbertmodel-mberttok]
tasks: [udp, pos]
seeds: [1]
notice: "Small example: a 2-layer encoder and 206 Wikipedia pages."

compute: {training_threads: 1, compile: false}
cluster: {gpu: none}

catalog:
  languages:
    en:
      models: null  # the paper pretrained nothing for English; this lifts that limit
      corpus: enwiki-sample
      treebanks: [en-partut]
      datasets: {udp: en-partut, pos: en-partut}

  # mBERT itself is too large here, so the embeddings recipe keeps the body of one of the small models.
  models:
    monomodel-monotok: {architecture: small}
    monomodel-mberttok: {architecture: small}
    mbertmodel-monotok: {label: FrozenBody-MonoTok, parent: monomodel-mberttok}
    mbertmodel-mberttok: {label: FrozenBody-mBERTTok, parent: monomodel-mberttok}

  tokenizers:
    monotok: {label: bert-base-cased}

  corpora:
    enwiki-sample:
      source: gensim-test-data
      file: enwiki-pages-articles-shortened.xml.bz2
      segmenter: english-partut
      heldout_bytes: 100000

  segmenters:
    english-partut: {treebank: en-partut, epochs: 3}

  sources:
    gensim-test-data:
      folder: wikipedia
      url: https://raw.githubusercontent.com/piskvorky/gensim/4.4.0/gensim/test/test_data
      remote_names:
        enwiki-pages-articles-shortened.xml.bz2: enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2
      licence: CC BY-SA 3.0

recipes:
  architectures:
    small: {layers: 2, width: 128, heads: 2, feed_forward: 512, positions: 128}
  pretraining:
    scratch:
      phases:
        - {steps: 600, length: 32, warmup: 60}
        - {steps: 60, length: 128, warmup: 10}
      batch: 16
      learning_rate: 1.0e-3
      evaluate_every: 200
    embeddings:
      phases:
        - {steps: 200, length: 64, warmup: 20}
      batch: 16
      learning_rate: 2.0e-3
      evaluate_every: 100
  finetuning:
    default: {learning_rate: 1.0e-3, length: 128, epochs: 4, evaluate_every: 56}
