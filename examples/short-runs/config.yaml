# The real mBERT on real Indonesian and Turkish data, cut short so that a laptop can see it learn ner, sa and qa:
#
#   snakemake results/scores.csv --cores 2 --configfile examples/short-runs/config.yaml --config mirror=FOLDER
#
# This is not the paper's recipe. Each run sees a sample once, and is scored on 200 dev examples before and after.
# The files below have no URL: they stand in for the study's own, and must be in the mirror.

languages: [id, tr]
models: [mbert, adapter-task]
tasks: [ner, sa, qa]
seeds: [1]
notice: "Short runs on samples, not the paper's recipe."

compute: {training_threads: 2}
cluster: {gpu: none}

catalog:
  languages:
    id:
      models: [mbert]
      datasets: {ner: null, sa: smsa-sample, qa: tydiqa-sample}
      recipes: {finetuning: {qa: null}}
    tr:
      models: [adapter-task]
      datasets: {ner: wikiann-sample, sa: null, qa: null}

  datasets:
    wikiann-sample:
      source: wikiann-xtreme
      train: train-tr.tsv
      dev: dev-tr.tsv
      test: test-tr.tsv
      drop_overlap: true
      sample: {train: 2000, dev: 200, test: 200}
    smsa-sample:
      source: smsa
      train: train_preprocess.tsv
      dev: valid_preprocess.tsv
      test: test_preprocess.tsv
      labels: {negative: 0, positive: 1}
      drop: [neutral]
      drop_overlap: true
      sample: {train: 640, dev: 200, test: 200}
    tydiqa-sample:
      source: qa-files
      train: tydiqa_idk_mrc/train.json
      dev: tydiqa_goldp/indonesian_tydiqa_dev.json
      drop_overlap: true
      sample: {train: 480, dev: 200}

  sources:
    wikiann-xtreme: {folder: ner/wikiann_xtreme}
    smsa: {folder: sa/smsa}
    qa-files: {folder: qa}

recipes:
  finetuning:
    default: {batch: 8, epochs: 1, evaluate_at_start: true}
    tasks:
      qa: {batch: 8, learning_rate: 5.0e-5}
    tunings:
      adapter: {batch: 16, epochs: 1, learning_rate: 2.0e-3}
