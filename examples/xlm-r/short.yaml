# Shrinks config.yaml to minutes on a laptop, for Italian:
#
#   goodtok run table3 --cores 2 --directory studies/italian --configfile examples/new-language/config.yaml \
#     examples/xlm-r/config.yaml examples/xlm-r/short.yaml

tasks: [pos]
budget: 1
vary: {new_embeddings: fvt}
notice: "Short example: 10 steps of pretraining, and 480 tagged sentences seen once."
compute: {training_threads: 2}

catalog:
  languages:
    it:
      datasets:
        pos:
          source: it-treebank
          train: it_partut-ud-train.conllu
          dev: it_partut-ud-dev.conllu
          test: it_partut-ud-test.conllu
          sample: {train: 480, dev: 40}

recipes:
  pretraining:
    embeddings: {phases: [{steps: 10, length: 128, warmup: 2}], batch: 4, learning_rate: 1.0e-3}
  finetuning:
    default: {learning_rate: 1.0e-4, batch: 8, epochs: 1, evaluate_every: 500}
