# The study of Rust et al. (2021) at full size. Don't edit this file: give your changes with --configfile or
# --config, and they are merged into it key by key. docs/config.md explains every key.

# What to run. Every target honours these four lists.
languages: [ar, en, fi, id, ja, ko, ru, tr, zh]
models: [mono, monomodel-monotok, monomodel-mberttok, mbertmodel-monotok, mbertmodel-mberttok, mbert]
tasks: [udp, pos]
seeds: [1, 2, 3]

mirror: null   # a folder with the layout of resources/, searched before any download
contact: null  # your e-mail address or URL; Wikimedia asks for one in the User-Agent header
notice: null   # a remark that every table and figure carries

# Changing these reruns nothing.
compute:
  training_threads: 4
  corpus_threads: 16
  checkpoint_seconds: 900
  tokens_per_pass: 8192  # a larger pretraining batch is accumulated; lower this on a small GPU
  compile: true          # torch.compile for pretraining on a GPU; it needs a C compiler there

figures: {width: 3.3, height: 2.1, font_size: 8, dpi: 300}  # inches and points; one column of a paper

catalog:
  languages:
    ar:
      name: Arabic
      checkpoints: {mono: arabert}
      corpus: arwiki
      treebanks: [ar-padt]
      datasets: {udp: ar-padt, pos: ar-padt}
    en:
      name: English
      models: [mono, mbert]
      checkpoints: {mono: bert-base-cased}
      treebanks: [en-lines, en-ewt, en-gum, en-partut]
      datasets: {udp: en-ewt, pos: en-ewt}
    fi:
      name: Finnish
      checkpoints: {mono: finbert}
      corpus: fiwiki
      treebanks: [fi-ftb, fi-tdt]
      datasets: {udp: fi-ftb, pos: fi-ftb}
      recipes:
        pretraining: {scratch: {whole_words: true}}
    id:
      name: Indonesian
      checkpoints: {mono: indobert}
      tokenizers: {monotok: cased-30521}  # IndoBERT's own vocabulary is lower-cased
      corpus: idwiki
      treebanks: [id-gsd]
      datasets: {udp: id-gsd, pos: id-gsd}
    ja:
      name: Japanese
      models: [mono, mbert]
      checkpoints: {mono: bert-japanese-char}
      treebanks: [ja-gsd]
      datasets: {udp: ja-gsd, pos: ja-gsd}
    ko:
      name: Korean
      checkpoints: {mono: kr-bert}
      corpus: kowiki
      treebanks: [ko-gsd, ko-kaist]  # Table 6 names only GSD, but its word count is that of both
      datasets: {udp: ko-gsd, pos: ko-gsd}
    ru:
      name: Russian
      models: [mono, mbert]
      checkpoints: {mono: rubert}
      treebanks: [ru-gsd, ru-syntagrus, ru-taiga]
      datasets: {udp: ru-gsd, pos: ru-gsd}
    tr:
      name: Turkish
      checkpoints: {mono: berturk}
      corpus: trwiki
      treebanks: [tr-imst]
      datasets: {udp: tr-imst, pos: tr-imst}
    zh:
      name: Chinese
      models: [mono, mbert]
      checkpoints: {mono: bert-base-chinese}
      treebanks: [zh-gsd, zh-gsdsimp]
      datasets: {udp: zh-gsd, pos: zh-gsd}

  # Tables list models in this order.
  models:
    mono:
      label: Monolingual
      group: baseline
      checkpoint: mono
      tokenizer: mono
    monomodel-monotok:
      label: MonoModel-MonoTok
      pair: monomodel
      architecture: bert-base
      tokenizer: monotok
      pretraining: scratch
    monomodel-mberttok:
      label: MonoModel-mBERTTok
      pair: monomodel
      architecture: bert-base
      tokenizer: mberttok
      pretraining: scratch
    mbertmodel-monotok:
      label: mBERTModel-MonoTok
      pair: mbertmodel
      parent: mbert
      tokenizer: monotok
      pretraining: embeddings
    mbertmodel-mberttok:
      label: mBERTModel-mBERTTok
      pair: mbertmodel
      parent: mbert
      tokenizer: mberttok
      pretraining: embeddings
    mbert:
      label: mBERT
      group: baseline
      checkpoint: mbert
      tokenizer: mbert

  tokenizers:
    mono: {label: Monolingual, colour: "#0173b2", checkpoint: mono}
    mbert: {label: mBERT, colour: "#de8f05", checkpoint: mbert}
    monotok: {label: MonoTok, colour: "#56b4e9", checkpoint: mono}
    # mBERT's first 106 entries are its special and unused tokens.
    mberttok: {label: Pruned mBERT, colour: "#d55e00", prune: mbert, keep_first: 106}
    cased-30521: {train: {size: 30521}}

  checkpoints:
    mbert: {hub: google-bert/bert-base-multilingual-cased, lowercase: false, licence: Apache-2.0}
    arabert: {hub: aubmindlab/bert-base-arabertv01, lowercase: false, licence: see its model card}
    bert-base-cased: {hub: google-bert/bert-base-cased, lowercase: false, licence: Apache-2.0}
    finbert: {hub: TurkuNLP/bert-base-finnish-cased-v1, lowercase: false, licence: see its model card}
    indobert: {hub: indobenchmark/indobert-base-p2, lowercase: true, licence: MIT}
    bert-japanese-char: {hub: tohoku-nlp/bert-base-japanese-char, lowercase: false, licence: see its model card}
    kr-bert: {hub: snunlp/KR-BERT-char16424, lowercase: false, licence: none stated}
    rubert: {hub: DeepPavlov/rubert-base-cased, lowercase: false, licence: see its model card}
    berturk: {hub: dbmdz/bert-base-turkish-cased, lowercase: false, licence: see its model card}
    bert-base-chinese: {hub: google-bert/bert-base-chinese, lowercase: false, licence: Apache-2.0}

  # The paper used the dumps of 20200720, which Wikimedia has deleted. `dump` also takes a date or a file.
  corpora:
    arwiki: {wiki: arwiki, dump: latest, segmenter: arabic-padt}
    fiwiki:
      wiki: fiwiki
      dump: latest
      segmenter: finnish-tdt
      filter: {language: fi, alphabet: abcdefghijklmnopqrstuvwxyzåäö}
    idwiki: {wiki: idwiki, dump: latest, segmenter: indonesian-gsd}
    kowiki: {wiki: kowiki, dump: latest, segmenter: korean-kaist}
    trwiki: {wiki: trwiki, dump: latest, segmenter: turkish-imst}

  segmenters:
    arabic-padt: {source: udpipe-2.5, file: arabic-padt-ud-2.5-191206.udpipe}
    finnish-tdt: {source: udpipe-2.4, file: finnish-tdt-ud-2.4-190531.udpipe}
    indonesian-gsd: {source: udpipe-2.5, file: indonesian-gsd-ud-2.5-191206.udpipe}
    korean-kaist: {source: udpipe-2.5, file: korean-kaist-ud-2.5-191206.udpipe}
    turkish-imst: {source: udpipe-2.5, file: turkish-imst-ud-2.5-191206.udpipe}

  datasets:
    ar-padt:
      source: ud-ar-padt
      train: ar_padt-ud-train.conllu
      dev: ar_padt-ud-dev.conllu
      test: ar_padt-ud-test.conllu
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
    ja-gsd:
      source: ud-ja-gsd
      train: ja_gsd-ud-train.conllu
      dev: ja_gsd-ud-dev.conllu
      test: ja_gsd-ud-test.conllu
    ko-gsd:
      source: ud-ko-gsd
      train: ko_gsd-ud-train.conllu
      dev: ko_gsd-ud-dev.conllu
      test: ko_gsd-ud-test.conllu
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
    zh-gsd:
      source: ud-zh-gsd
      train: zh_gsd-ud-train.conllu
      dev: zh_gsd-ud-dev.conllu
      test: zh_gsd-ud-test.conllu
    zh-gsdsimp:
      source: ud-zh-gsdsimp
      train: zh_gsdsimp-ud-train.conllu
      dev: zh_gsdsimp-ud-dev.conllu
      test: zh_gsdsimp-ud-test.conllu

  sources:
    wikimedia:
      folder: wikipedia
      url: https://dumps.wikimedia.org
      archive_url: https://archive.org/download
      licence: CC BY-SA
    udpipe-2.4:
      folder: udpipe
      url: https://lindat.mff.cuni.cz/repository/server/api/core/bitstreams/handle/11234/1-2998
      licence: CC BY-NC-SA
    udpipe-2.5:
      folder: udpipe
      url: https://lindat.mff.cuni.cz/repository/server/api/core/bitstreams/handle/11234/1-3131
      licence: CC BY-NC-SA
    ud-ar-padt:
      folder: ud/UD_Arabic-PADT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Arabic-PADT/r2.6
      licence: CC BY-NC-SA
    ud-en-lines:
      folder: ud/UD_English-LinES
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-LinES/r2.6
      licence: CC BY-NC-SA
      sha256:
        en_lines-ud-dev.conllu: a50f501840f7589dcf34d73dd605dd4746da2c8c174efcb85e6b3078e12693e6
        en_lines-ud-test.conllu: 73338525dca3da1c7f4d4c7c530f585ca4183b285e0a4aeb841da6b1452e42ab
        en_lines-ud-train.conllu: b50c52330908923edacffdd416a21a477cde78a4714a3f65f3979c948b622024
    ud-en-ewt:
      folder: ud/UD_English-EWT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.6
      licence: CC BY-SA
      sha256:
        en_ewt-ud-dev.conllu: c374bf85ed0d3b573dd0483c882ba89613b0412e62276f4be6776c8791fc8da7
        en_ewt-ud-test.conllu: ecb7f754375977d84976fe825416ab104ecb9b79be84cf50be872597963d59af
    ud-en-gum:
      folder: ud/UD_English-GUM
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-GUM/r2.6
      licence: CC BY-NC-SA
      sha256:
        en_gum-ud-dev.conllu: a06e8c2c029287f8dc3e99facd02e5f47a24219af8960413f74e8eca2c109a2c
        en_gum-ud-test.conllu: a05566371c883905ef323c5263efa338fb34e08be0b2b10d32a9b990d606f7e3
    ud-en-partut:
      folder: ud/UD_English-ParTUT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-ParTUT/r2.6
      licence: CC BY-NC-SA
      sha256:
        en_partut-ud-dev.conllu: f16a2a56d8bcbf49a2e7a8fac7f6130d1c64c8dee8e3a62dde2737ec853c4f5c
        en_partut-ud-test.conllu: 7d1af5ae57e83647ca4d9ff85c555f91ee0e63b0e2bd7c00ca7a92b3e66cdeda
        en_partut-ud-train.conllu: 0138d9ca466b972efb50c3d1da143970efc01afa21b87c6bcbdc317a2550c11b
    ud-fi-ftb:
      folder: ud/UD_Finnish-FTB
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-FTB/r2.6
      licence: CC BY
      sha256:
        fi_ftb-ud-dev.conllu: 90a5be0c2c38668438ef0b1253c31765cf24e1bc87f296a575fcbdc0c098fa61
        fi_ftb-ud-test.conllu: 294de4b7b5c33b6a942bb1d2cb50d8c7f151fbb934c0e7eee0aaed3d6bdcf729
    ud-fi-tdt:
      folder: ud/UD_Finnish-TDT
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-TDT/r2.6
      licence: CC BY-SA
      sha256:
        fi_tdt-ud-dev.conllu: bd0460795bc26182170ce8a9319e3f93a66b6f6faefb19ffd250fc9a1710a8ae
        fi_tdt-ud-test.conllu: 4f5656a5848df334b17489f17f66b76509d8a4d95d2a165aff0998161ae1fd5b
    ud-id-gsd:
      folder: ud/UD_Indonesian-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.6
      licence: CC BY-SA
      sha256:
        id_gsd-ud-dev.conllu: 3de936f3ffe131630525e15b930725bba889148ff217c4472cdb705c7a07624a
        id_gsd-ud-test.conllu: e1dc250145564cf6443c6880b1e5a67f0be7af04bec04ae6787e6193795d7144
    ud-ja-gsd:
      folder: ud/UD_Japanese-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.6
      licence: CC BY-SA
      sha256:
        ja_gsd-ud-dev.conllu: aa276e31db568486ed6a2f989110ad575f4da9de88bde0b7b84f859df697226c
        ja_gsd-ud-test.conllu: 82a0e132140d41e9013dfe238e6d4d450655c8f9d088491feaa365b3c2be1512
    ud-ko-gsd:
      folder: ud/UD_Korean-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-GSD/r2.6
      licence: CC BY-SA
      sha256:
        ko_gsd-ud-dev.conllu: e5fb7a0fef26f7172751b2791112bbc9ae560940e4f1250b6a33f25716b5bbca
        ko_gsd-ud-test.conllu: 875b8cf2223767c44c641c63a87fe266725c3e5ff0d7080732f7d5ba98eb4a19
        ko_gsd-ud-train.conllu: 2ed449cf0a91283c526fab93e0cb89736eb4fecaa9d0ed7b45ecf4fb14e3faa0
    ud-ko-kaist:
      folder: ud/UD_Korean-Kaist
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-Kaist/r2.6
      licence: CC BY-SA
      sha256:
        ko_kaist-ud-dev.conllu: c474d4a1edaf22f99b50475dffaa74dfe1ff220c8328b558b06cf3d9dd551273
        ko_kaist-ud-test.conllu: 1d85f882bc1f431c59dc09695a582406d185c588bf12bb3b90bb9150a30af0a4
    ud-ru-gsd:
      folder: ud/UD_Russian-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-GSD/r2.6
      licence: CC BY-SA
      sha256:
        ru_gsd-ud-dev.conllu: 01f2ded15fc0ad655a33295760212e155b76fdc411da9ef5030a67c9808f1f7b
        ru_gsd-ud-test.conllu: 3b124dd43069c310347fb3785d81f90c6539f7b2a7bd56f5ea068b5e912b5e4a
    ud-ru-syntagrus:
      folder: ud/UD_Russian-SynTagRus
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-SynTagRus/r2.6
      licence: CC BY-NC-SA
    ud-ru-taiga:
      folder: ud/UD_Russian-Taiga
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-Taiga/r2.6
      licence: CC BY-SA
      sha256:
        ru_taiga-ud-dev.conllu: 2f08ba15c1f3f75378d760bf25c60da2b8b1e65cf1d3be48c81cb5dd59a4af5b
        ru_taiga-ud-test.conllu: 7614c55bf9cda2b6b6c717fcf2c0368e3c5401b1bcc481a9b2f69cf90212ad6c
        ru_taiga-ud-train.conllu: be78db77db5d5ac439b1474aba1870b4143bfca68ca39c42ada396b68b61a7a6
    ud-tr-imst:
      folder: ud/UD_Turkish-IMST
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Turkish-IMST/r2.6
      licence: CC BY-NC-SA
      sha256:
        tr_imst-ud-dev.conllu: ef5f61c81033a2d7d1a9520a335ae40c64b60a086f3839c4526f2a82d29fe28c
        tr_imst-ud-test.conllu: 81da92f533e370bfa3108b3986cca9d5ddfdd37f8478c1fb9ac5861836b4ffc9
        tr_imst-ud-train.conllu: 143433753b110aa599aaee26992980e510609881b2ba7dcb46a56596560280e8
    ud-zh-gsd:
      folder: ud/UD_Chinese-GSD
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/r2.6
      licence: CC BY-SA
      sha256:
        zh_gsd-ud-dev.conllu: 8524264c461a739b219537636772ab05804065ed56370bac0b79330bc9412b8f
        zh_gsd-ud-test.conllu: 0fddc51e6220eafa3ed1f58328b5b4bf2e1608aaa9a4f79f076cede5b3caf5ee
    ud-zh-gsdsimp:
      folder: ud/UD_Chinese-GSDSimp
      url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSDSimp/r2.6
      licence: CC BY-SA
      sha256:
        zh_gsdsimp-ud-dev.conllu: d3011140f5eca1176155cbb3f0bae9b565daff234e87f3bad9bc4d430ff475d3
        zh_gsdsimp-ud-test.conllu: 72f7f45d0f084b85b2fe7b8161a4f83412cbbeb38179e01b8044ddae582813f0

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
    tasks:
      udp: {patience: 0}  # as in the authors' code
