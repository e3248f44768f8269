# The paper's Arabic ner cell for mBERT, with its full recipe. It has never been run to its end.

languages: [ar]
models: [mbert]
tasks: [ner]
seeds: [1]

compute: {training_threads: 2}
cluster: {gpu: none}

catalog:
  languages:
    ar: {treebanks: [], datasets: {ner: wikiann-ar-archive}}

  # The archive of Rahimi et al.'s splits, which the paper used. It is read from the mirror's ner/wikiann.
  datasets:
    wikiann-ar-archive:
      source: wikiann-archives
      train: {file: ar.tar.gz, members: train}
      dev: {file: ar.tar.gz, members: dev}
      test: {file: ar.tar.gz, members: test}
      expected: {train: 20000, dev: 10000, test: 10000}

  sources:
    wikiann-archives: {folder: ner/wikiann}
