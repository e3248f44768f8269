# Three ways to start mBERT's new embeddings for FinBERT's vocabulary.
#
#   snakemake pretrain --cores 2 --directory studies/starts --configfile examples/embedding-starts/config.yaml

languages: [fi]
models: [mbertmodel-monotok]
vary: {new_embeddings: [random, copy, fvt]}

catalog:
  languages:
    fi:
      # The first sentences are held out.
      corpus:
        source: ud-fi-tdt
        text: [fi_tdt-ud-dev.conllu, fi_tdt-ud-test.conllu]
        heldout_bytes: 60000
        segmenter: none

recipes:
  pretraining:
    embeddings:
      phases: [{steps: 50, length: 128, warmup: 5}]
      batch: 8
      learning_rate: 1.0e-3
