# The paper's countable claims. The keys are those of `Claim` in artifacts/extra/claims.py.

monotok-over-mberttok:
  statement: A model with the monolingual tokenizer beats its twin with mBERT's.
  printed: 38
  total: 48
  chance: 0.5
  contests: &twins
    - {ahead: [monomodel-monotok], behind: [monomodel-mberttok]}
    - {ahead: [mbertmodel-monotok], behind: [mbertmodel-mberttok]}
new-tokenizer-over-mbert:
  statement: mBERT with the monolingual tokenizer and new embeddings beats mBERT.
  printed: 20
  total: 24
  chance: 0.5
  contests: [{ahead: [mbertmodel-monotok], behind: [mbert]}]
more-text-over-wikipedia:
  statement: The existing monolingual model beats one trained on Wikipedia alone.
  printed: 18
  total: 24
  chance: 0.5
  contests: [{ahead: [mono], behind: [monomodel-monotok]}]
adapters-over-mbert:
  statement: The best of the three adapter variants beats mBERT.
  printed: 18
  total: 24
  chance: 0.75  # Of four equal models, one of these three is best that often.
  contests: [{ahead: [adapter-task, adapter-task-lang, adapter-task-lang-monotok], behind: [mbert]}]
monotok-adapter-is-best:
  statement: The adapter variant with the monolingual tokenizer is the best model of Table 4.
  printed: 13
  total: 24
  chance: 0.25
  contests: [{ahead: [adapter-task-lang-monotok], behind: [mbert, adapter-task, adapter-task-lang]}]

wikipedia-over-indobert:
  statement: In Indonesian, the model trained on Wikipedia alone beats IndoBERT.
  printed: 4
  total: 5
  languages: [id]
  contests: [{ahead: [monomodel-monotok], behind: [mono]}]
monotok-in-ko:
  statement: Korean always favours the monolingual tokenizer.
  total: 10
  languages: [ko]
  contests: *twins
monotok-in-ar:
  statement: In Arabic, the monolingual tokenizer loses at most 3 of 10 times.
  printed: 7
  total: 10
  ties_hold: true
  languages: [ar]
  contests: *twins
monotok-in-tr:
  statement: In Turkish, the monolingual tokenizer loses at most 3 of 10 times.
  printed: 7
  total: 10
  ties_hold: true
  languages: [tr]
  contests: *twins
largest-qa-em-gain:
  statement: The tokenizer's largest gain in qa exact match, 6.1, is in Indonesian.
  total: 4
  measure: em
  leaders: {by: language, names: [id], summary: max}
  contests: *twins
largest-qa-f1-gain:
  statement: The tokenizer's largest gain in qa F1, 4.4, is in Indonesian.
  total: 4
  tasks: [qa]
  leaders: {by: language, names: [id], summary: max}
  contests: *twins
largest-sa-gain:
  statement: The tokenizer's largest gain in sa, 2.2, is in Turkish.
  total: 3
  tasks: [sa]
  leaders: {by: language, names: [tr], summary: max}
  contests: *twins
largest-ner-gain:
  statement: The tokenizer's largest gain in ner, 1.7, is in Arabic.
  total: 4
  tasks: [ner]
  leaders: {by: language, names: [ar], summary: max}
  contests: *twins
small-pos-gains:
  statement: The monolingual tokenizer gains at most 0.4 in pos.
  total: 10
  tasks: [pos]
  allowance: 0.4
  ties_hold: true
  contests:
    - {ahead: [monomodel-mberttok], behind: [monomodel-monotok]}
    - {ahead: [mbertmodel-mberttok], behind: [mbertmodel-monotok]}
small-losses:
  statement: The monolingual tokenizer loses at most 0.8.
  total: 48
  allowance: 0.8
  ties_hold: true
  contests: *twins

mono-gains-most:
  statement: Monolingual models gain most over mBERT in Arabic, Finnish, Korean and Turkish.
  total: 20
  leaders: {by: language, names: [ar, fi, ko, tr], summary: mean}
  contests: &mono [{ahead: [mono], behind: [mbert]}]
mbert-over-indobert:
  statement: mBERT beats IndoBERT in every task but sa.
  total: 4
  languages: [id]
  tasks: [ner, qa, udp, pos]
  contests: &mbert [{ahead: [mbert], behind: [mono]}]
monotok-adapter-over-mono-in-qa:
  statement: In mean qa F1, the adapter variant with the monolingual tokenizer beats the monolingual models.
  total: 5
  tasks: [qa]
  averaged: true
  contests: [{ahead: [adapter-task-lang-monotok], behind: [mono]}]

mono-saw-more-text:
  statement: In the five languages with new models, the monolingual model saw more text than mBERT.
  total: 5
  measure: corpus_words
  languages: [ar, fi, id, ko, tr]
  contests: *mono
mbert-splits-more:
  statement: mBERT's fertility is higher than the monolingual model's, except in Japanese.
  total: 8
  measure: fertility
  languages: [ar, en, fi, id, ko, ru, tr, zh]
  contests: *mbert
japanese-splits-more:
  statement: The Japanese model's fertility is higher than mBERT's.
  total: 1
  measure: fertility
  languages: [ja]
  contests: *mono
english-splits-least:
  statement: mBERT's fertility is lowest in English.
  total: 8
  measure: fertility
  leaders: {by: language, names: [en], summary: mean}
  contests: [{behind: [mbert]}]
indonesian-splits-twice:
  statement: In Indonesian, mBERT splits over twice as many words as IndoBERT.
  total: 1
  measure: continued
  languages: [id]
  factor: 2
  contests: *mbert

tokenizer-factors-correlate:
  statement: Both tokenizer factors correlate positively with every task's score (Figure 3).
  total: 10
  measure: rho
  contests: &factors [{ahead: [fig3.continued]}, {ahead: [fig3.fertility]}]
strongest-in-udp-and-qa:
  statement: The tokenizer factors correlate most with udp and qa (Figure 3).
  total: 6
  measure: rho
  leaders: {by: task, names: [udp, qa], summary: mean}
  contests: *factors
tokenizer-over-corpus-size:
  statement: With Indonesian, the tokenizer factors correlate more than corpus size (Figure 6b).
  total: 5
  measure: rho
  contests: [{ahead: [fig6b.continued, fig6b.fertility], behind: [fig6b.corpus_size]}]
corpus-size-without-id:
  statement: Leaving out Indonesian strengthens the correlation with corpus size.
  total: 5
  measure: rho
  contests: [{ahead: [fig3.corpus_size], behind: [fig6b.corpus_size]}]
corpus-size-leads-in-pos:
  statement: Without Indonesian, corpus size correlates most with pos (Figure 3).
  total: 1
  measure: rho
  tasks: [pos]
  contests: [{ahead: [fig3.corpus_size], behind: [fig3.continued, fig3.fertility]}]
