# The study of Rust et al. (2021) at full size. Don't edit this file: put your changes in goodtok.yaml, or
# give them with --configfile or --config. They are merged into it key by key.
# docs/config.md explains every key.

# What to run. Every target honours these four lists.
languages: [ar, en, fi, id, ja, ko, ru, tr, zh]
models:
  - mono
  - monomodel-monotok
  - monomodel-mberttok
  - mbertmodel-monotok
  - mbertmodel-mberttok
  - mbert
  - adapter-task
  - adapter-task-lang
  - adapter-task-lang-monotok
tasks: [ner, sa, qa, udp, pos]
seeds: [1, 2, 3]

budget: 1  # the share of each pretraining recipe's steps to take
vary: {}   # controls beyond the paper: vocabulary_size, new_embeddings, equal, pretraining_seed
target: 1B # the model that a trial's verdict is for; changing it trains nothing again
counted_only: [] # selected twins that are not trained, and that this verdict judges by their counts
design: null # what `goodtok design` is asked for
# Tasks whose dev and test examples are taken out of the pretraining text. With null, that is all tasks,
# except for the paper's own corpora and recipes.
keep_out_of_corpus: null

mirror: null   # a folder with the layout of resources/, searched before any download
contact: null  # your e-mail address or URL; Wikimedia asks for one in the User-Agent header
notice: null   # a remark that every table and figure carries

# Changing these reruns nothing.
compute:
  training_threads: 4
  corpus_threads: 16
  corpus_pieces: null    # jobs that share a corpus; null is 16 for a Wikipedia, and one per 100 MB of your files
  checkpoint_seconds: 900
  tokens_per_pass: auto  # a larger pretraining batch is accumulated; auto is 8192, or what autotuning finds
  finetuning_tokens_per_pass: null
  pretraining_gpus: 1    # they share the recipe's batch
  compile: true          # whether a GPU may use torch.compile, which needs a C compiler and Python.h
  speedups: auto         # those that prove right and fastest on your GPU, or a list: see docs/speed.md
  trial_seconds: 600     # a candidate that takes longer in autotuning is left out
  runs_per_job: auto     # fine-tuning runs that share a SLURM job and its GPU
  tf32: true             # for fp32 products, on cards that have it

# For --profile slurm. With null, SLURM takes its default. Changing these reruns nothing.
cluster:
  account: null
  cpu_partition: null
  gpu_partition: null
  gpu_type: null
  gpu_constraint: null
  gpu_option: gpus      # gres, where sbatch accepts only --gres
  gpu: required         # optional: train on the CPU if torch can use none. none: don't ask for one
  gpu_minutes: 240      # the partitions' time limits
  cpu_minutes: 240
  max_memory_mb: 64000
  reserve_seconds: 300  # this long before its limit, a training job saves its work and requeues itself
  check_minutes: 10     # how long `check` waits for its short jobs
  workflow_partition: null  # for Snakemake itself, under `goodtok run --submit`; null is that of the CPU jobs
  workflow_minutes: null    # null is that partition's limit
  image: null           # for --sdm apptainer: a file built from envs/goodtok.def
  modules: []           # for --sdm env-modules

figures: {width: 3.3, height: 2.1, font_size: 8, dpi: 300}  # inches and points; one column of a paper

# For Figures 3 and 6.
analysis:
  reference: mbert                               # gains are relative to this model
  corpus_size_models: [mono, monomodel-monotok]  # they differ in their corpus, and not in their tokenizer
  fig3_without: [id]                             # Figure 3 is Figure 6b without these languages

catalog:
  languages:
    ar:
      name: Arabic
      checkpoints: {mono: arabert}
      adapters: {wiki: wiki-ar}
      corpus: arwiki
      treebanks: [ar-padt]
      datasets: {ner: wikiann-ar, sa: hard, qa: tydiqa-ar, udp: ar-padt, pos: ar-padt}
    en:
      name: English
      models: [mono, mbert]
      checkpoints: {mono: bert-base-cased}
      treebanks: [en-lines, en-ewt, en-gum, en-partut]
      datasets: {ner: conll2003, sa: imdb, qa: squad, udp: en-ewt, pos: en-ewt}
    fi:
      name: Finnish
      checkpoints: {mono: finbert}
      adapters: {wiki: wiki-fi}
      corpus: fiwiki
      treebanks: [fi-ftb, fi-tdt]
      datasets: {ner: finer, qa: tydiqa-fi, udp: fi-ftb, pos: fi-ftb}
      recipes:
        pretraining: {scratch: {whole_words: true}}
        finetuning: {qa: {epochs: 20}}
    id:
      name: Indonesian
      checkpoints: {mono: indobert}
      tokenizers: {monotok: cased-30521}  # IndoBERT's own vocabulary is lower-cased
      adapters: {wiki: wiki-id}
      corpus: idwiki
      treebanks: [id-gsd]
      datasets: {ner: wikiann-id, sa: prosa, qa: tydiqa-id, udp: id-gsd, pos: id-gsd}
      recipes:
        finetuning: {qa: {epochs: 20}}
    ja:
      name: Japanese
      models: [mono, mbert]
      checkpoints: {mono: bert-japanese-char}
      treebanks: [ja-gsd]
      datasets: {ner: wikiann-ja, sa: yahoo-movies, udp: ja-gsd, pos: ja-gsd}
    ko:
      name: Korean
      checkpoints: {mono: kr-bert}
      adapters: {wiki: wiki-ko}
      corpus: kowiki
      treebanks: [ko-gsd, ko-kaist]  # Table 6 names only GSD, but its word count is that of both
      datasets: {ner: kmou, sa: nsmc, qa: korquad, udp: ko-gsd, pos: ko-gsd}
      qa_scorer: korquad
    ru:
      name: Russian
      models: [mono, mbert]
      checkpoints: {mono: rubert}
      treebanks: [ru-gsd, ru-syntagrus, ru-taiga]
      datasets: {ner: wikiann-ru, sa: rureviews, qa: sberquad, udp: ru-gsd, pos: ru-gsd}
    tr:
      name: Turkish
      checkpoints: {mono: berturk}
      adapters: {wiki: wiki-tr}
      corpus: trwiki
      treebanks: [tr-imst]
      datasets: {ner: wikiann-tr, sa: turkish-reviews, qa: tquad, udp: tr-imst, pos: tr-imst}
    zh:
      name: Chinese
      models: [mono, mbert]
      checkpoints: {mono: bert-base-chinese}
      treebanks: [zh-gsd, zh-gsdsimp]
      datasets: {ner: chinese-literature, sa: chnsenticorp, qa: drcd, udp: zh-gsd, pos: zh-gsd}
      qa_scorer: wordpiece
      qa_vocabulary: bert-base-chinese

  # Tables list models in this order. A baseline has its tokenizer's colour.
  models:
    mono:
      label: Monolingual
      group: baseline
      checkpoint: mono
      tokenizer: mono
    monomodel-monotok:
      label: MonoModel-MonoTok
      colour: "#56b4e9"
      pair: monomodel
      architecture: bert-base
      tokenizer: monotok
      pretraining: scratch
    monomodel-mberttok:
      label: MonoModel-mBERTTok
      colour: "#d55e00"
      pair: monomodel
      architecture: bert-base
      tokenizer: mberttok
      pretraining: scratch
    mbertmodel-monotok:
      label: mBERTModel-MonoTok
      colour: "#029e73"
      pair: mbertmodel
      parent: mbert
      tokenizer: monotok
      pretraining: embeddings
    mbertmodel-mberttok:
      label: mBERTModel-mBERTTok
      colour: "#cc78bc"
      pair: mbertmodel
      parent: mbert
      tokenizer: mberttok
      pretraining: embeddings
    mbert:
      label: mBERT
      group: baseline
      checkpoint: mbert
      tokenizer: mbert
    adapter-task:
      label: mBERT + task adapter
      colour: "#949494"
      group: adapter
      parent: mbert
      tokenizer: mbert
      tuning: adapter
    adapter-task-lang:
      label: mBERT + task and language adapters
      colour: "#000000"
      group: adapter
      parent: mbert
      tokenizer: mbert
      language_adapter: wiki
      tuning: adapter
    adapter-task-lang-monotok:
      label: mBERT + both adapters + MonoTok
      colour: "#882255"
      group: adapter
      parent: mbert
      tokenizer: monotok
      pretraining: embeddings-and-adapter
      tuning: adapter

  tokenizers:
    mono: {label: Monolingual, colour: "#0173b2", checkpoint: mono}
    mbert: {label: mBERT, colour: "#de8f05", checkpoint: mbert}
    monotok: {label: MonoTok, colour: "#56b4e9", checkpoint: mono, otherwise: trained}
    # mBERT's first 106 entries are its special and unused tokens.
    mberttok: {label: Pruned mBERT, colour: "#d55e00", prune: mbert, keep_first: 106}
    trained: {train: {size: 30000}}  # for a language without a monolingual model
    cased-30521: {train: {size: 30521, max_words: 100000000}}  # all of its words

  checkpoints:
    mbert: {hub: google-bert/bert-base-multilingual-cased, lowercase: false, licence: Apache-2.0}
    arabert: {hub: aubmindlab/bert-base-arabertv01, lowercase: false, licence: see its model card}
    bert-base-cased: {hub: google-bert/bert-base-cased, lowercase: false, licence: Apache-2.0}
    finbert: {hub: TurkuNLP/bert-base-finnish-cased-v1, lowercase: false, licence: see its model card}
    indobert: {hub: indobenchmark/indobert-base-p2, lowercase: true, licence: MIT}
    bert-japanese-char:
      hub: tohoku-nlp/bert-base-japanese-char
      lowercase: false
      mecab_characters: true
      licence: see its model card
    kr-bert: {hub: snunlp/KR-BERT-char16424, lowercase: false, licence: none stated}
    rubert: {hub: DeepPavlov/rubert-base-cased, lowercase: false, licence: see its model card}
    berturk: {hub: dbmdz/bert-base-turkish-cased, lowercase: false, licence: see its model card}
    bert-base-chinese: {hub: google-bert/bert-base-chinese, lowercase: false, licence: Apache-2.0}

  adapters:
    wiki-ar:
      source: adapterhub
      file: ar/bert-base-multilingual-cased/pfeiffer/ar_pfeiffer_gelu_nd.zip
    wiki-fi:
      source: adapterhub
      file: fi/bert-base-multilingual-cased/pfeiffer/fi_pfeiffer_gelu_nd.zip
    wiki-id:
      source: adapterhub
      file: id/bert-base-multilingual-cased/pfeiffer/bert-base-multilingual-cased_wiki_id_pfeiffer.zip
    wiki-ko:
      source: adapterhub
      file: ko/bert-base-multilingual-cased/pfeiffer/ko_pfeiffer_gelu_nd.zip
    wiki-tr:
      source: adapterhub
      file: tr/bert-base-multilingual-cased/pfeiffer/bert-base-multilingual-cased_tr_wiki_pfeiffer.zip

  # The paper used the dumps of 20200720, which Wikimedia has deleted. `dump` also takes a date or a file.
  corpora:
    arwiki: {wiki: arwiki, dump: latest, extraction: wikiextractor, segmenter: arabic-padt}
    fiwiki:
      wiki: fiwiki
      dump: latest
      extraction: wikiextractor
      segmenter: finnish-tdt
      filter: {language: fi, alphabet: abcdefghijklmnopqrstuvwxyzåäö}
    idwiki: {wiki: idwiki, dump: latest, extraction: wikiextractor, segmenter: indonesian-gsd}
    kowiki: {wiki: kowiki, dump: latest, extraction: wikiextractor, segmenter: korean-kaist}
    trwiki: {wiki: trwiki, dump: latest, extraction: wikiextractor, segmenter: turkish-imst}

  segmenters:
    arabic-padt: {source: udpipe-2.5, file: arabic-padt-ud-2.5-191206.udpipe}
    finnish-tdt: {source: udpipe-2.4, file: finnish-tdt-ud-2.4-190531.udpipe}
    indonesian-gsd: {source: udpipe-2.5, file: indonesian-gsd-ud-2.5-191206.udpipe}
    korean-kaist: {source: udpipe-2.5, file: korean-kaist-ud-2.5-191206.udpipe}
    turkish-imst: {source: udpipe-2.5, file: turkish-imst-ud-2.5-191206.udpipe}

  datasets:
    # `expected` holds the sizes in the paper's Table 7.
    wikiann-ar:
      source: wikiann
      train: ar/train-00000-of-00001.parquet
      dev: ar/validation-00000-of-00001.parquet
      test: ar/test-00000-of-00001.parquet
      labels: &wikiann-tags {0: O, 1: B-PER, 2: I-PER, 3: B-ORG, 4: I-ORG, 5: B-LOC, 6: I-LOC}
      expected: {train: 20000, dev: 10000, test: 10000}
    wikiann-id:
      source: wikiann
      train: id/train-00000-of-00001.parquet
      dev: id/validation-00000-of-00001.parquet
      test: id/test-00000-of-00001.parquet
      labels: *wikiann-tags
      expected: {train: 20000, dev: 10000, test: 10000}
    wikiann-ja:
      source: wikiann
      train: ja/train-00000-of-00001.parquet
      dev: ja/validation-00000-of-00001.parquet
      test: ja/test-00000-of-00001.parquet
      labels: *wikiann-tags
      expected: {train: 20202, dev: 10100, test: 10113}
      remark: Table 7 seems to count sentences after cutting long ones.
    wikiann-ru:
      source: wikiann
      train: ru/train-00000-of-00001.parquet
      dev: ru/validation-00000-of-00001.parquet
      test: ru/test-00000-of-00001.parquet
      labels: *wikiann-tags
      expected: {train: 20000, dev: 10000, test: 10000}
    wikiann-tr:
      source: wikiann
      train: tr/train-00000-of-00001.parquet
      dev: tr/validation-00000-of-00001.parquet
      test: tr/test-00000-of-00001.parquet
      labels: *wikiann-tags
      expected: {train: 20000, dev: 10000, test: 10000}
    conll2003:
      source: conll2003
      train: eng.train
      dev: eng.testa
      test: eng.testb
      read: {text_column: 1, label_column: 4, keep_tags: true}  # IOB1, as distributed
      expected: {train: 14041, dev: 3250, test: 3453}
    finer:
      source: finer
      train: digitoday.2014.train.csv
      dev: digitoday.2014.dev.csv
      test: digitoday.2015.test.csv
      read: {text_column: 1, label_column: 2}
      expected: {train: 13497, dev: 986, test: 3512}
    kmou:
      source: kmou
      train:
        file: NER.tar.gz
        members: 말뭉치 - 형태소_개체명/*.txt
        without: [EXOBRAIN_NE_CORPUS_009.txt, EXOBRAIN_NE_CORPUS_010.txt]
      dev: {file: NER.tar.gz, members: 말뭉치 - 형태소_개체명/EXOBRAIN_NE_CORPUS_009.txt}
      test: {file: NER.tar.gz, members: 말뭉치 - 형태소_개체명/EXOBRAIN_NE_CORPUS_010.txt}
      read: {comment: "#", separator: "\t", text_column: 1, label_column: 4}
      expected: {train: 23056, dev: 468, test: 463}
      remark: Table 7 seems to count sentences after cutting long ones.
    chinese-literature:
      source: chinese-literature
      train: train.txt
      dev: validation.txt
      test: test.txt
      expected: {train: 24270, dev: 1902, test: 2844}
      remark: Table 7 seems to count sentences after cutting long ones.

    hard:
      source: hard
      train: {file: balanced-reviews.zip, members: balanced-reviews.txt}
      read: {encoding: utf-16, quoting: false, text_column: review, label_column: rating}
      labels: {1: 0, 2: 0, 4: 1, 5: 1}
      split: {shares: {train: 80, dev: 10, test: 10}}
      expected: {train: 84558, dev: 10570, test: 10570}
    imdb:
      source: imdb
      train:
        - {file: aclImdb_v1.tar.gz, members: train/neg/*.txt, read: {label: 0}}
        - {file: aclImdb_v1.tar.gz, members: train/pos/*.txt, read: {label: 1}}
      test:
        - {file: aclImdb_v1.tar.gz, members: test/neg/*.txt, read: {label: 0}}
        - {file: aclImdb_v1.tar.gz, members: test/pos/*.txt, read: {label: 1}}
      read: {format: files}
      split: {shares: {train: 80, dev: 20}}
      expected: {train: 20000, dev: 5000, test: 25000}
    prosa:
      source: prosa
      train: data_train_full.csv
      test: data_testing_full.csv
      read: {quoting: false, drop_ragged_rows: true}
      labels: {negative: 0, positive: 1}
      drop: [neutral]
      split: {shares: {train: 90, dev: 10}, within: label, shuffle: false, balance: after}
      expected: {train: 6853, dev: 763, test: 409}
      remark: Table 7 seems to count a header line.
    yahoo-movies:
      source: yahoo-movies
      train: {file: yahoo-movie-reviews.json.tar.gz, members: yahoo-movie-reviews.json}
      read: {text_column: text, label_column: rating, delete_line_breaks: true}
      labels: {1: 0, 2: 0, 4: 1, 5: 1}
      drop: [3]
      split: {shares: {train: 80, dev: 10, test: 10}, balance: before}
      expected: {train: 30545, dev: 3818, test: 3819}
    nsmc:
      source: nsmc
      train: ratings_train.txt
      test: ratings_test.txt
      split: {shares: {train: 80, dev: 20}}
      expected: {train: 120000, dev: 30000, test: 50000}
    rureviews:
      source: rureviews
      train: women-clothing-accessories.3-class.balanced.csv
      read: {separator: "\t", quoting: true, delete_line_breaks: true}
      labels: {negative: 0, positive: 1}
      drop: [neautral]  # as the file spells it
      split: {shares: {train: 80, dev: 10, test: 10}}
      expected: {train: 48000, dev: 6000, test: 6000}
    turkish-reviews:
      source: turkish-reviews
      train:
        # The authors' encoding. cp1254 is the one that reads these files correctly.
        - {file: Turkish_Movie_Sentiment.zip, members: tr_polarity.*, read: {encoding: iso-8859-2}}
        - {file: Turkish_Products_Sentiment.zip, members: positive}
        - {file: Turkish_Products_Sentiment.zip, members: negative}
      read: {format: lines, keep_blank_lines: true}
      labels: {neg: 0, negative: 0, pos: 1, positive: 1}
      split: {shares: {train: 80, dev: 10, test: 10}, within: file}
      expected: {train: 13009, dev: 1627, test: 1629}
      remark: Table 7 seems to count a header line.
    chnsenticorp:
      source: chnsenticorp
      train: train.tsv
      dev: dev.tsv
      test: test.tsv
      read: {quoting: false}
      expected: {train: 9600, dev: 1200, test: 1200}

    tydiqa-ar:
      source: tydiqa
      train: tydiqa-goldp-v1.1-train.json
      dev: tydiqa-goldp-v1.1-dev.json
      read: {ids_containing: arabic}
      expected: {train: 14805, dev: 921}
    tydiqa-fi:
      source: tydiqa
      train: tydiqa-goldp-v1.1-train.json
      dev: tydiqa-goldp-v1.1-dev.json
      read: {ids_containing: finnish}
      expected: {train: 6855, dev: 782}
    tydiqa-id:
      source: tydiqa
      train: tydiqa-goldp-v1.1-train.json
      dev: tydiqa-goldp-v1.1-dev.json
      read: {ids_containing: indonesian}
      expected: {train: 5702, dev: 565}
    squad:
      source: squad
      train: train-v1.1.json
      dev: dev-v1.1.json
      expected: {train: 87599, dev: 10570}
    korquad:
      source: korquad
      train: KorQuAD_v1.0_train.json
      dev: KorQuAD_v1.0_dev.json
      expected: {train: 60407, dev: 5774}
    sberquad:
      source: sberquad
      train: {file: sber_squad-v1.1.tar.gz, members: train-v1.1.json}
      dev: {file: sber_squad-v1.1.tar.gz, members: dev-v1.1.json}
      expected: {train: 45328, dev: 5036}
    tquad:
      source: tquad
      train: train-v0.1.json
      dev: dev-v0.1.json
      expected: {train: 8308, dev: 892}
    drcd:
      source: drcd
      train: DRCD_training.json
      dev: DRCD_dev.json
      expected: {train: 26936, dev: 3524}

    ar-padt:
      source: ud-ar-padt
      train: ar_padt-ud-train.conllu
      dev: ar_padt-ud-dev.conllu
      test: ar_padt-ud-test.conllu
      expected: {train: 6075, dev: 909, test: 680}
    en-lines:
      source: ud-en-lines
      train: en_lines-ud-train.conllu
      dev: en_lines-ud-dev.conllu
      test: en_lines-ud-test.conllu
    en-ewt:
      source: ud-en-ewt
      train: en_ewt-ud-train.conllu
      dev: en_ewt-ud-dev.conllu
      test: en_ewt-ud-test.conllu
      expected: {train: 12543, dev: 2002, test: 2077}
    en-gum:
      source: ud-en-gum
      train: en_gum-ud-train.conllu
      dev: en_gum-ud-dev.conllu
      test: en_gum-ud-test.conllu
    en-partut:
      source: ud-en-partut
      train: en_partut-ud-train.conllu
      dev: en_partut-ud-dev.conllu
      test: en_partut-ud-test.conllu
    fi-ftb:
      source: ud-fi-ftb
      train: fi_ftb-ud-train.conllu
      dev: fi_ftb-ud-dev.conllu
      test: fi_ftb-ud-test.conllu
      expected: {train: 14981, dev: 1875, test: 1867}
    fi-tdt:
      source: ud-fi-tdt
      train: fi_tdt-ud-train.conllu
      dev: fi_tdt-ud-dev.conllu
      test: fi_tdt-ud-test.conllu
    id-gsd:
      source: ud-id-gsd
      train: id_gsd-ud-train.conllu
      dev: id_gsd-ud-dev.conllu
      test: id_gsd-ud-test.conllu
      expected: {train: 4477, dev: 559, test: 557}
    ja-gsd:
      source: ud-ja-gsd
      train: ja_gsd-ud-train.conllu
      dev: ja_gsd-ud-dev.conllu
      test: ja_gsd-ud-test.conllu
      expected: {train: 7027, dev: 501, test: 543}
    ko-gsd:
      source: ud-ko-gsd
      train: ko_gsd-ud-train.conllu
      dev: ko_gsd-ud-dev.conllu
      test: ko_gsd-ud-test.conllu
      expected: {train: 4400, dev: 950, test: 989}
    ko-kaist:
      source: ud-ko-kaist
      train: ko_kaist-ud-train.conllu
      dev: ko_kaist-ud-dev.conllu
      test: ko_kaist-ud-test.conllu
    ru-gsd:
      source: ud-ru-gsd
      train: ru_gsd-ud-train.conllu
      dev: ru_gsd-ud-dev.conllu
      test: ru_gsd-ud-test.conllu
      expected: {train: 3850, dev: 579, test: 601}
    ru-syntagrus:
      source: ud-ru-syntagrus
      train: ru_syntagrus-ud-train.conllu
      dev: ru_syntagrus-ud-dev.conllu
      test: ru_syntagrus-ud-test.conllu
    ru-taiga:
      source: ud-ru-taiga
      train: ru_taiga-ud-train.conllu
      dev: ru_taiga-ud-dev.conllu
      test: ru_taiga-ud-test.conllu
    tr-imst:
      source: ud-tr-imst
      train: tr_imst-ud-train.conllu
      dev: tr_imst-ud-dev.conllu
      test: tr_imst-ud-test.conllu
      expected: {train: 3664, dev: 988, test: 983}
    zh-gsd:
      source: ud-zh-gsd
      train: zh_gsd-ud-train.conllu
      dev: zh_gsd-ud-dev.conllu
      test: zh_gsd-ud-test.conllu
      expected: {train: 3997, dev: 500, test: 500}
    zh-gsdsimp:
      source: ud-zh-gsdsimp
      train: zh_gsdsimp-ud-train.conllu
      dev: zh_gsdsimp-ud-dev.conllu
      test: zh_gsdsimp-ud-test.conllu

  # goodtok's checksums for these addresses, and its commits for the checkpoints, are in its sources/pins.yaml.
  sources:
    wikimedia:
      folder: wikipedia
      url: https://dumps.wikimedia.org
      archive_url: https://archive.org/download
      licence: CC BY-SA
    # Copies of hdl.handle.net/11234/1-2998 and 1-3131, which UDPipe's R package downloads too.
    udpipe-2.4:
      folder: udpipe
      url: https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531
      licence: CC BY-NC-SA
    udpipe-2.5:
      folder: udpipe
      url: https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.5/17d6bbfb7f138f9ba2cf04692f15d892becf0246/inst/udpipe-ud-2.5-191206
      licence: CC BY-NC-SA
    adapterhub:
      folder: adapters
      url: https://public.ukp.informatik.tu-darmstadt.de/AdapterHub/text_lang
      licence: none stated in AdapterHub's index
    wikiann:
      folder: ner/wikiann
      url: https://huggingface.co/datasets/unimelb-nlp/wikiann/resolve/f0a3be6dc5564c0cc4150bb660144800a1f539d4
      licence: none stated for the splits; the text is CC BY-SA
    conll2003:
      folder: ner/conll2003
      licence: Reuters' licence agreement
      manual: >-
        CoNLL-2003: its Reuters text needs an agreement, see https://www.clips.uantwerpen.be/conll2003/ner/ .
        The study used the files in https://github.com/synalp/NER/tree/master/corpus/CoNLL-2003 .
    finer:
      folder: ner/finer
      url: https://raw.githubusercontent.com/mpsilfve/finer-data/45bcbd277462bb1469118490e4ad0deb9e77f293/data
      licence: CC BY-ND-NC 1.0
    kmou:
      folder: ner/kmou
      url: https://github.com/kmounlp/NER/archive
      licence: MIT, for non-commercial use only
      remote_names: {NER.tar.gz: 1e557de738b8e6215c7cacac116e735518c0f680.tar.gz}
    chinese-literature:
      folder: ner/chinese_literature
      url: https://raw.githubusercontent.com/lancopku/Chinese-Literature-NER-RE-Dataset/021b3c1c6a1449634ecb2bf9c4ac17f2c5c870dd/ner
      licence: none stated
    hard:
      folder: sa/hard
      url: https://raw.githubusercontent.com/elnagara/HARD-Arabic-Dataset/503eb3fd657a33cac361caf49625c1338d2660ee/data
      licence: none stated
    imdb:
      folder: sa/imdb
      url: https://ai.stanford.edu/~amaas/data/sentiment
      licence: none stated
    prosa:
      folder: sa/prosa
      licence: none stated
      manual: "Prosa: sign in at https://www.kaggle.com/ilhamfp31/dataset-prosa , then download and unzip it."
    yahoo-movies:
      folder: sa/yahoo_movies
      url: https://media.githubusercontent.com/media/dennybritz/sentiment-analysis/bf573fcac48721432aa0cda60ee90626e0aeb83c/data
      licence: none stated
    nsmc:
      folder: sa/nsmc
      url: https://raw.githubusercontent.com/e9t/nsmc/cc0670e872d4ac27bfe36c87456783004b39ef6c
      licence: CC0
    rureviews:
      folder: sa/rureviews
      url: https://raw.githubusercontent.com/sismetanin/rureviews/2f6e61d30dc6c58ba47dce72e5803e1f0a3f38a7
      licence: Apache-2.0
    turkish-reviews:
      folder: sa/turkish_reviews
      url: https://www.win.tue.nl/~mpechen/projects/smm
      licence: none stated
    chnsenticorp:
      folder: sa/chnsenticorp
      url: https://raw.githubusercontent.com/pengming617/bert_classification/c155e73ee9272aa61589116aebd762204c3e4c83/data
      licence: none stated
    tydiqa:
      folder: qa/tydiqa_goldp
      url: https://storage.googleapis.com/tydiqa/v1.1
      licence: Apache-2.0
    squad:
      folder: qa/squad
      url: https://rajpurkar.github.io/SQuAD-explorer/dataset
      licence: CC BY-SA 4.0
    korquad:
      folder: qa/korquad
      url: https://korquad.github.io/dataset
      licence: CC BY-ND 2.0 KR
    sberquad:
      folder: qa/sberquad
      url: https://files.deeppavlov.ai/datasets
      licence: none stated
    tquad:
      folder: qa/tquad
      url: https://raw.githubusercontent.com/TQuad/turkish-nlp-qa-dataset/3bece60f62569182476fe00683793745ba92c32e
      licence: none stated
    drcd:
      folder: qa/drcd
      url: https://raw.githubusercontent.com/DRCKnowledgeTeam/DRCD/b944790de5af02c5fbb7cd9cb1473d27d169eebf
      licence: CC BY-SA 3.0
    ud-ar-padt:
      folder: ud/UD_Arabic-PADT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Arabic-PADT/r2.6
      licence: CC BY-NC-SA
    ud-en-lines:
      folder: ud/UD_English-LinES
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-LinES/r2.6
      licence: CC BY-NC-SA
    ud-en-ewt:
      folder: ud/UD_English-EWT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.6
      licence: CC BY-SA
    ud-en-gum:
      folder: ud/UD_English-GUM
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-GUM/r2.6
      licence: CC BY-NC-SA
    ud-en-partut:
      folder: ud/UD_English-ParTUT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-ParTUT/r2.6
      licence: CC BY-NC-SA
    ud-fi-ftb:
      folder: ud/UD_Finnish-FTB
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-FTB/r2.6
      licence: CC BY
    ud-fi-tdt:
      folder: ud/UD_Finnish-TDT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-TDT/r2.6
      licence: CC BY-SA
    ud-id-gsd:
      folder: ud/UD_Indonesian-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.6
      licence: CC BY-SA
    ud-ja-gsd:
      folder: ud/UD_Japanese-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.6
      licence: CC BY-SA
    ud-ko-gsd:
      folder: ud/UD_Korean-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-GSD/r2.6
      licence: CC BY-SA
    ud-ko-kaist:
      folder: ud/UD_Korean-Kaist
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-Kaist/r2.6
      licence: CC BY-SA
    ud-ru-gsd:
      folder: ud/UD_Russian-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-GSD/r2.6
      licence: CC BY-SA
    ud-ru-syntagrus:
      folder: ud/UD_Russian-SynTagRus
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-SynTagRus/r2.6
      licence: CC BY-NC-SA
    ud-ru-taiga:
      folder: ud/UD_Russian-Taiga
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-Taiga/r2.6
      licence: CC BY-SA
    ud-tr-imst:
      folder: ud/UD_Turkish-IMST
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Turkish-IMST/r2.6
      licence: CC BY-NC-SA
    ud-zh-gsd:
      folder: ud/UD_Chinese-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/r2.6
      licence: CC BY-SA
    ud-zh-gsdsimp:
      folder: ud/UD_Chinese-GSDSimp
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSDSimp/r2.6
      licence: CC BY-SA

# Training reruns when its recipe changes, not when the code does. Raise `version` to train again regardless.
recipes:
  architectures:
    bert-base: {layers: 12, width: 768, heads: 12, feed_forward: 3072, positions: 512, dropout: 0.1}

  pretraining:
    scratch:
      version: 1
      trains: everything
      phases:
        - {steps: 900000, length: 128, warmup: 10000}
        - {steps: 100000, length: 512, warmup: 10000}
      batch: 64
      learning_rate: 1.0e-4
      weight_decay: 0.01
      mixed_precision: true
    embeddings:
      version: 1
      trains: embeddings
      new_embeddings: random
      phases:
        - {steps: 250000, length: 512, warmup: 10000}
      batch: 64
      learning_rate: 1.0e-4
      weight_decay: 0.01
      mixed_precision: true
    embeddings-and-adapter:
      version: 1
      trains: embeddings
      new_embeddings: random
      new_adapter: 2  # the factor by which its bottleneck narrows
      phases:
        - {steps: 250000, length: 512, warmup: 10000}
      batch: 64
      learning_rate: 1.0e-4
      weight_decay: 0.01
      mixed_precision: true

  finetuning:
    default:
      version: 1
      learning_rate: 3.0e-5
      batch: 32
      length: 256
      epochs: 10
      evaluate_every: 500
      patience: 5             # dev scorings in a row without a gain; 0 never stops early
      mixed_precision: false  # the paper fine-tuned in fp32
      keep_weights: false
      tree_decoding: false    # udp
      stride: 128             # qa, as are the next two
      question_length: 64
      answer_length: 30
    tasks:
      qa: {batch: 24, length: 384, evaluate_at_end: false}
      udp: {patience: 0}  # as in the authors' code
    tunings:
      adapter: {task_adapter: 16, learning_rate: 5.0e-4, epochs: 30}
