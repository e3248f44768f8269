# XLM-R in mBERT's place: as the baseline, with its vocabulary pruned, and with new embeddings.
# Give it after a config that selects languages. See docs/new-language.md.

models: [xlmr, xlmrmodel-monotok, xlmrmodel-xlmrtok]
analysis: {reference: xlmr}

catalog:
  checkpoints:
    xlmr: {hub: FacebookAI/xlm-roberta-base, licence: MIT}
  tokenizers:
    xlmr: {label: XLM-R, colour: "#882255", checkpoint: xlmr}
    xlmrtok: {label: Pruned XLM-R, prune: xlmr}
  models:
    xlmrmodel-monotok:
      {label: XLMRModel-MonoTok, pair: xlmrmodel, parent: xlmr, tokenizer: monotok, pretraining: embeddings}
    xlmrmodel-xlmrtok:
      {label: XLMRModel-XLMRTok, pair: xlmrmodel, parent: xlmr, tokenizer: xlmrtok, pretraining: embeddings}
    xlmr: {label: XLM-R, group: baseline, checkpoint: xlmr, tokenizer: xlmr}
