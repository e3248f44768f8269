# A chat model gets 2,000 entries for the text in thai.jsonl, beside this file. docs/adapting.md has the commands.

languages: [th]
models: [thai]
compute: {training_threads: 1, corpus_threads: 1, compile: false}
cluster: {gpu: optional}
catalog:
  languages:
    th: {name: Thai, corpus: {text: [thai.jsonl], segmenter: none}}
  checkpoints:
    smollm: {hub: HuggingFaceTB/SmolLM2-135M-Instruct, licence: Apache-2.0}
  tokenizers:
    smollm: {checkpoint: smollm}
    extended: {extend: smollm, add: 2000}
  models:
    smollm: {checkpoint: smollm, tokenizer: smollm}
    thai: {parent: smollm, tokenizer: extended, pretraining: adapt}
recipes:
  pretraining:
    adapt:
      {objective: causal, trains: everything, new_embeddings: fvt, batch: 2, learning_rate: 1.0e-4,
       mixed_precision: false, phases: [{steps: 10, length: 128, warmup: 2}]}
