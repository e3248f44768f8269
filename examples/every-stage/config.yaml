# Every stage, task and model of the paper on a model-written sample, with tiny models and no download.

languages: [demo]
seeds: [1]
notice: "DEMO: tiny models on model-written, model-labelled data. These numbers mean nothing."

compute: {training_threads: 1, corpus_threads: 1, compile: false}
cluster: {gpu: optional}

catalog:
  languages:
    demo:
      name: Demo
      corpus: demowiki
      treebanks: [demo-ud]
      datasets: {ner: demo-entities, sa: demo-reviews, qa: demo-questions, udp: demo-ud, pos: demo-ud}

  # The two baselines would be downloads, so tiny stand-ins are pretrained in their place.
  models:
    mono: {label: Monolingual stand-in, checkpoint: null, architecture: tiny, pretraining: scratch}
    mbert: {label: mBERT stand-in, checkpoint: null, architecture: tiny, pretraining: scratch}
    # Every job pays seconds for importing torch, so the other variants do one task only.
    monomodel-monotok: {architecture: tiny, tasks: [pos]}
    monomodel-mberttok: {architecture: tiny, tasks: [pos]}
    mbertmodel-monotok: {tasks: [pos]}
    mbertmodel-mberttok: {tasks: [pos]}
    adapter-task: {tasks: [pos]}
    # Its language adapter would be a download too.
    adapter-task-lang: {tasks: [pos], language_adapter: null, pretraining: language-adapter}
    adapter-task-lang-monotok: {tasks: [pos]}

  # A small vocabulary splits words as often as a multilingual one does.
  tokenizers:
    mono: {label: Monolingual stand-in, checkpoint: null, train: {size: 280}}
    monotok: {checkpoint: null, train: {size: 260}}
    mbert: {label: mBERT stand-in, checkpoint: null, train: {size: 180}}
    mberttok: {keep_first: 5}

  corpora:
    demowiki: {dump: data/demowiki-pages-articles.xml, segmenter: demo, heldout_bytes: 1500}
  segmenters:
    demo: {treebank: demo-ud, epochs: 1}
  datasets:
    demo-ud: {source: demo, train: demo-ud-train.conllu, dev: demo-ud-dev.conllu, test: demo-ud-test.conllu}
    demo-entities: {source: demo, train: entities-train.tsv, dev: entities-dev.tsv, test: entities-test.tsv}
    demo-reviews: {source: demo, train: reviews.csv, split: {shares: {train: 60, dev: 20, test: 20}}}
    demo-questions: {source: demo, train: questions-train.json, dev: questions-dev.json}
  sources:
    demo: {local: data}

recipes:
  architectures:
    tiny: {layers: 2, width: 32, heads: 2, feed_forward: 64, positions: 64}
  pretraining:
    scratch:
      phases:
        - {steps: 40, length: 32, warmup: 5}
        - {steps: 10, length: 64, warmup: 2}
      batch: 8
      learning_rate: 3.0e-3
    embeddings: &embeddings
      phases:
        - {steps: 30, length: 64, warmup: 5}
      batch: 8
      learning_rate: 3.0e-3
    embeddings-and-adapter: *embeddings
    language-adapter: {<<: *embeddings, trains: embeddings, new_adapter: 2}
  finetuning:
    default: {learning_rate: 5.0e-3, batch: 16, length: 64, epochs: 8, evaluate_every: 16}
    tasks:
      qa: {batch: 16, length: 64, stride: 16}
    tunings:
      adapter: {task_adapter: 4, learning_rate: 1.0e-2, epochs: 8}
