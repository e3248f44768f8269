# The paper's claim, with small models: does an own tokenizer gain more, the worse mBERT cuts a language?
# `make reproduction` redraws its figure from pack.zip. docs/three-languages.md says how to run it anew.

languages: [hu, ru, en]
models: [own, multilingual, own-untrained, multilingual-untrained]
tasks: [pos, udp]
vary: {pretraining_seed: [1, 2, 3]}
seeds: [1]
notice: "Small models: 3 layers of width 128."

compute: {training_threads: 1, corpus_threads: 1, compile: false, checkpoint_seconds: 60}
cluster: {gpu: optional}

catalog:
  languages:
    hu:
      name: Hungarian
      treebank: {ud: UD_Hungarian-Szeged}
      corpus:
        source: {local: text, licence: CC BY 4.0}
        text: hu.jsonl.bz2
        segmenter: none
        heldout_bytes: 100000
      # Its treebank is small. So every run has about 600 steps.
      recipes: {finetuning: {pos: {epochs: 10, evaluate_every: 190}, udp: {epochs: 10, evaluate_every: 190}}}
    ru:
      models: null
      as_in_paper: false
      datasets: {ner: null, sa: null, qa: null}
      treebank: {ud: UD_Russian-Taiga}
      corpus:
        source: {local: text, licence: public domain}
        text: ru.jsonl.bz2
        segmenter: none
        heldout_bytes: 100000
    en:
      models: null
      as_in_paper: false
      datasets: {ner: null, sa: null, qa: null}
      treebank: {ud: UD_English-LinES}
      corpus:
        source: {local: text, licence: CC BY 4.0}
        text: en.jsonl.bz2
        segmenter: none
        heldout_bytes: 100000

  models:
    own: {label: Own tokenizer, tokenizer: own, architecture: small, pretraining: small, pair: own}
    multilingual:
      {label: mBERT's tokenizer, tokenizer: multilingual, architecture: small, pretraining: small, pair: own,
       same_text_as: own}
    own-untrained: {label: "Own tokenizer, not pretrained", tokenizer: own, architecture: small}
    multilingual-untrained: {label: "mBERT's tokenizer, not pretrained", tokenizer: multilingual, architecture: small}
  tokenizers:
    own: {label: Own tokenizer, train: {size: 15000}, same_size_as: multilingual}
    multilingual: {label: mBERT's tokenizer, prune: mbert, keep_for: [pos]}

recipes:
  architectures:
    small: {family: modernbert, layers: 3, width: 128, heads: 4, feed_forward: 256, positions: 128, dropout: 0}
  pretraining:
    small:
      trains: everything
      phases: [{steps: 1314, length: 128, warmup: 26}]
      batch: 16
      mask_rate: 0.25
      sampled_entries: 1024
      optimizer: muon
      learning_rate: 0.01
      cool_down: 0.4
      mixed_precision: true
      evaluate_every: 1314
  finetuning:
    default: {learning_rate: 0.004, batch: 16, length: 128, epochs: 3, evaluate_every: 200}
