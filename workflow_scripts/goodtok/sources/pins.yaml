# What the addresses and hub models of config.yaml and the examples are known to give.
# A pin belongs to its address, and is no part of any config. So a row with another address inherits none,
# and a new pin changes no digest of settings. A wrong one stops a download: add none on a guess.

# By a source's url, the SHA-256 of each file.
sources:
  https://public.ukp.informatik.tu-darmstadt.de/AdapterHub/text_lang:
    ar/bert-base-multilingual-cased/pfeiffer/ar_pfeiffer_gelu_nd.zip: e9353ab113e81d65d7e50ef78a69fa33612928f4969880950ab50d745b373278
    fi/bert-base-multilingual-cased/pfeiffer/fi_pfeiffer_gelu_nd.zip: ec407bc5dbc6488376671ab02a90b6987062b2b21a6b8a56d4101d3d453ee465
    id/bert-base-multilingual-cased/pfeiffer/bert-base-multilingual-cased_wiki_id_pfeiffer.zip: 393ec0a0b4a6be4e626f01c66e090a55619bdcb8af3c93561a93a462c4bc6365
    ko/bert-base-multilingual-cased/pfeiffer/ko_pfeiffer_gelu_nd.zip: ce225ca4431c78b6c7688a2269e12dfd43a6f7d8037c496eff62b6a928417819
    tr/bert-base-multilingual-cased/pfeiffer/bert-base-multilingual-cased_tr_wiki_pfeiffer.zip: 66eebb60d767d19d2d65ef4fa6fc89a5a092e3c105f924ff9dcfee47b21adeb0
  https://raw.githubusercontent.com/mpsilfve/finer-data/45bcbd277462bb1469118490e4ad0deb9e77f293/data:
    digitoday.2014.train.csv: 9a0c219f13bb222081f2c91bef8ed40e0b5e229c5be9c467d19ab99bda806eb6
    digitoday.2014.dev.csv: 8400f95bcfac52a2baab9529c5859525a2a2b6bbd5734418b83ed0ad593ea219
    digitoday.2015.test.csv: c5947ac6f760ffa56248849c77129b8a2efefd1230af62e0487fd96caf4a2fee
  https://raw.githubusercontent.com/lancopku/Chinese-Literature-NER-RE-Dataset/021b3c1c6a1449634ecb2bf9c4ac17f2c5c870dd/ner:
    validation.txt: b1822feca5fd939e79de900195dbc0c0abc93b616314bbe7fddbee2657a0c347
    test.txt: 64c160a3c8e1c1fb9a255b0fd7085a78f7e82695223f9570db266531ec7be720
  # As huggingface/datasets recorded it. The file has not changed since 2018.
  https://raw.githubusercontent.com/elnagara/HARD-Arabic-Dataset/503eb3fd657a33cac361caf49625c1338d2660ee/data:
    balanced-reviews.zip: 1939c1ca59ff50bd3887223b153c7fb5c9fd232b405320244c55791bc8b5d448
  # As tensorflow/datasets and huggingface/datasets both recorded it.
  https://ai.stanford.edu/~amaas/data/sentiment:
    aclImdb_v1.tar.gz: c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe
  https://media.githubusercontent.com/media/dennybritz/sentiment-analysis/bf573fcac48721432aa0cda60ee90626e0aeb83c/data:
    yahoo-movie-reviews.json.tar.gz: 9d3016a75afbf10ba72b59fb11c37c6783fd8435672034ae8ef7b91b5874dfe9
  # The train file as huggingface/datasets recorded it. The repository has not changed since 2016.
  https://raw.githubusercontent.com/e9t/nsmc/cc0670e872d4ac27bfe36c87456783004b39ef6c:
    ratings_test.txt: 8ac9f64052f11dbf6ae0acb5e038f03d90a76f0eda7820cfb3a92d02edfcebda
    ratings_train.txt: e03b7d14e9e41be8d464a28057cd25d7396c53e67aa7fd5f7e552c59b0ee2940
  https://raw.githubusercontent.com/pengming617/bert_classification/c155e73ee9272aa61589116aebd762204c3e4c83/data:
    train.tsv: 0b2653c23e5c79f539472e90cb10522f0ada4b80d3da95572d8b48fda47d5b33
    dev.tsv: d129e443eac08ce7643013dad496a8edf282be39cac1a4f2ad080818b296b331
    test.tsv: 34f9d71eba6096cd8689e18913d28cf9a5f3c18a6c2804cd13304a321738c4bc
  # As tensorflow/datasets and huggingface/datasets both recorded them.
  https://storage.googleapis.com/tydiqa/v1.1:
    tydiqa-goldp-v1.1-train.json: cefc8e09ff2548d9b10a678d3a6bbbe5bc036be543f92418819ea676c97be23b
    tydiqa-goldp-v1.1-dev.json: b286e0f34bc7f52259359989716f369b160565bd12ad8f3a3e311f9b0dbad1c0
  # As tensorflow/datasets and huggingface/datasets both recorded them.
  https://rajpurkar.github.io/SQuAD-explorer/dataset:
    train-v1.1.json: 3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955
    dev-v1.1.json: 95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9
  # The train file as huggingface/datasets recorded it. It has not changed since 2018.
  https://korquad.github.io/dataset:
    KorQuAD_v1.0_dev.json: 25ffeb51e6c51ec02c071b60a10188e10005c144110f0d876b26079d80a35bdf
    KorQuAD_v1.0_train.json: 40d5115879a701751781df721d901abfa736d8db5f89000f2619433f39bf2dd2
  https://raw.githubusercontent.com/TQuad/turkish-nlp-qa-dataset/3bece60f62569182476fe00683793745ba92c32e:
    train-v0.1.json: a1033c237665c680cdf1e2071b39c9c1ca3d4287e2de460530abe519c5f70ddc
    dev-v0.1.json: 1a42c8b00222db18331cbaa5b20d3f21c29196c46892e9602cc9a2a9b6b819b2
  https://raw.githubusercontent.com/DRCKnowledgeTeam/DRCD/b944790de5af02c5fbb7cd9cb1473d27d169eebf:
    DRCD_dev.json: e236df03861ba241bd7b29628cd48b3b8e339c60137e041a4358b5320ed61928
  https://raw.githubusercontent.com/UniversalDependencies/UD_English-LinES/r2.6:
    en_lines-ud-dev.conllu: a50f501840f7589dcf34d73dd605dd4746da2c8c174efcb85e6b3078e12693e6
    en_lines-ud-test.conllu: 73338525dca3da1c7f4d4c7c530f585ca4183b285e0a4aeb841da6b1452e42ab
    en_lines-ud-train.conllu: b50c52330908923edacffdd416a21a477cde78a4714a3f65f3979c948b622024
  https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.6:
    en_ewt-ud-dev.conllu: c374bf85ed0d3b573dd0483c882ba89613b0412e62276f4be6776c8791fc8da7
    en_ewt-ud-test.conllu: ecb7f754375977d84976fe825416ab104ecb9b79be84cf50be872597963d59af
  https://raw.githubusercontent.com/UniversalDependencies/UD_English-GUM/r2.6:
    en_gum-ud-dev.conllu: a06e8c2c029287f8dc3e99facd02e5f47a24219af8960413f74e8eca2c109a2c
    en_gum-ud-test.conllu: a05566371c883905ef323c5263efa338fb34e08be0b2b10d32a9b990d606f7e3
  https://raw.githubusercontent.com/UniversalDependencies/UD_English-ParTUT/r2.6:
    en_partut-ud-dev.conllu: f16a2a56d8bcbf49a2e7a8fac7f6130d1c64c8dee8e3a62dde2737ec853c4f5c
    en_partut-ud-test.conllu: 7d1af5ae57e83647ca4d9ff85c555f91ee0e63b0e2bd7c00ca7a92b3e66cdeda
    en_partut-ud-train.conllu: 0138d9ca466b972efb50c3d1da143970efc01afa21b87c6bcbdc317a2550c11b
  https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-FTB/r2.6:
    fi_ftb-ud-dev.conllu: 90a5be0c2c38668438ef0b1253c31765cf24e1bc87f296a575fcbdc0c098fa61
    fi_ftb-ud-test.conllu: 294de4b7b5c33b6a942bb1d2cb50d8c7f151fbb934c0e7eee0aaed3d6bdcf729
  https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-TDT/r2.6:
    fi_tdt-ud-dev.conllu: bd0460795bc26182170ce8a9319e3f93a66b6f6faefb19ffd250fc9a1710a8ae
    fi_tdt-ud-test.conllu: 4f5656a5848df334b17489f17f66b76509d8a4d95d2a165aff0998161ae1fd5b
  https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.6:
    id_gsd-ud-dev.conllu: 3de936f3ffe131630525e15b930725bba889148ff217c4472cdb705c7a07624a
    id_gsd-ud-test.conllu: e1dc250145564cf6443c6880b1e5a67f0be7af04bec04ae6787e6193795d7144
  https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.6:
    ja_gsd-ud-dev.conllu: aa276e31db568486ed6a2f989110ad575f4da9de88bde0b7b84f859df697226c
    ja_gsd-ud-test.conllu: 82a0e132140d41e9013dfe238e6d4d450655c8f9d088491feaa365b3c2be1512
  https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-GSD/r2.6:
    ko_gsd-ud-dev.conllu: e5fb7a0fef26f7172751b2791112bbc9ae560940e4f1250b6a33f25716b5bbca
    ko_gsd-ud-test.conllu: 875b8cf2223767c44c641c63a87fe266725c3e5ff0d7080732f7d5ba98eb4a19
    ko_gsd-ud-train.conllu: 2ed449cf0a91283c526fab93e0cb89736eb4fecaa9d0ed7b45ecf4fb14e3faa0
  https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-Kaist/r2.6:
    ko_kaist-ud-dev.conllu: c474d4a1edaf22f99b50475dffaa74dfe1ff220c8328b558b06cf3d9dd551273
    ko_kaist-ud-test.conllu: 1d85f882bc1f431c59dc09695a582406d185c588bf12bb3b90bb9150a30af0a4
  https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-GSD/r2.6:
    ru_gsd-ud-dev.conllu: 01f2ded15fc0ad655a33295760212e155b76fdc411da9ef5030a67c9808f1f7b
    ru_gsd-ud-test.conllu: 3b124dd43069c310347fb3785d81f90c6539f7b2a7bd56f5ea068b5e912b5e4a
  https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-Taiga/r2.6:
    ru_taiga-ud-dev.conllu: 2f08ba15c1f3f75378d760bf25c60da2b8b1e65cf1d3be48c81cb5dd59a4af5b
    ru_taiga-ud-test.conllu: 7614c55bf9cda2b6b6c717fcf2c0368e3c5401b1bcc481a9b2f69cf90212ad6c
    ru_taiga-ud-train.conllu: be78db77db5d5ac439b1474aba1870b4143bfca68ca39c42ada396b68b61a7a6
  https://raw.githubusercontent.com/UniversalDependencies/UD_Turkish-IMST/r2.6:
    tr_imst-ud-dev.conllu: ef5f61c81033a2d7d1a9520a335ae40c64b60a086f3839c4526f2a82d29fe28c
    tr_imst-ud-test.conllu: 81da92f533e370bfa3108b3986cca9d5ddfdd37f8478c1fb9ac5861836b4ffc9
    tr_imst-ud-train.conllu: 143433753b110aa599aaee26992980e510609881b2ba7dcb46a56596560280e8
  https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/r2.6:
    zh_gsd-ud-dev.conllu: 8524264c461a739b219537636772ab05804065ed56370bac0b79330bc9412b8f
    zh_gsd-ud-test.conllu: 0fddc51e6220eafa3ed1f58328b5b4bf2e1608aaa9a4f79f076cede5b3caf5ee
  https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSDSimp/r2.6:
    zh_gsdsimp-ud-dev.conllu: d3011140f5eca1176155cbb3f0bae9b565daff234e87f3bad9bc4d430ff475d3
    zh_gsdsimp-ud-test.conllu: 72f7f45d0f084b85b2fe7b8161a4f83412cbbeb38179e01b8044ddae582813f0
  https://raw.githubusercontent.com/piskvorky/gensim/4.4.0/gensim/test/test_data:
    enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2: a53f4648dec40467ebdcbc7a1307eddb51fe6e28e9309f6ebde81ba0d04bea2d

# By a url that ends in a git tag, which could be moved, the commit that it stands for.
tags:
  https://raw.githubusercontent.com/UniversalDependencies/UD_Arabic-PADT/r2.6: a5aa2fcc45c666e16f675604230b0f7736f21edc
  https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.6: e2228dfb3d6911a11ba2951540464242e570f5a1
  https://raw.githubusercontent.com/UniversalDependencies/UD_English-GUM/r2.6: b07d805af249f47b955d880bd06b7dfe754f308d
  https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-FTB/r2.6: 65609d7e40d5586977c863f923d875ca046b1e3e
  https://raw.githubusercontent.com/UniversalDependencies/UD_Finnish-TDT/r2.6: 97117935e6ee269ceace84144d752eabbb39f006
  https://raw.githubusercontent.com/UniversalDependencies/UD_Indonesian-GSD/r2.6: 3095a0c184b533749f875d439f1a942334db1fec
  https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.6: 0001c926788203b11c417c4bc624913fc636cf40
  https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-Kaist/r2.6: 11bddb3b892980ce5d2ddebbc3897793d1d44afc
  https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-GSD/r2.6: 0b94122dd6903fb475052518c09ad0ff81aa6363
  https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-SynTagRus/r2.6: 2acdbf537d98baf62c6fdf6560ab014b9a40acfc
  https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/r2.6: bbb6bd67daad80b01a091cd983b90e658f8388e1
  https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSDSimp/r2.6: fa063b1fae7def8e128b0c8300e6eafdff5917b1

# The commit that stands for `main`. Where there are checksums, they cover all the files that goodtok takes.
hub:
  google-bert/bert-base-multilingual-cased:
    commit: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8
    sha256:
      config.json: 4d10c2021c6b5fbe8b70698abc6ccc6691dc28d1bae9732f7fa1087782feba7e
      model.safetensors: 876f584f15ebf14887dec17539c114bb99a032e96b9e72507a51c41e205337fc
      tokenizer.json: f4a4d5bf7301717e261fafbe26e1eb967f6ba4cb3ae0ab7a29f4642ec229f386
      tokenizer_config.json: 0f6d13e6f4da6f9e24f22ada6bc3be571123d858d7c0c05a8a7cd55a9c23c2e8
      vocab.txt: fe0fda7c425b48c516fc8f160d594c8022a0808447475c1a7c6d6479763f310c
  google-bert/bert-base-cased:
    commit: cd5ef92a9fb2f889e972770a36d4ed042daf221e
    sha256:
      config.json: 8b73abed2d67075fd3ec0f840aa53d9cccdc9169c04a7da135c07e721910ed74
      model.safetensors: 1d8bdcee6021e2c25f0325e84889b61c2eb26b843eef5659c247af138d64f050
      tokenizer.json: 5b3360be30cdf39081153cf9d30bfb0503c011462fc9f77f097127c83ef0f4d9
      tokenizer_config.json: 0f6d13e6f4da6f9e24f22ada6bc3be571123d858d7c0c05a8a7cd55a9c23c2e8
      vocab.txt: eeaa9875b23b04b4c54ef759d03db9d1ba1554838f8fb26c5d96fa551df93d02
  google-bert/bert-base-chinese:
    commit: 8f23c25b06e129b6c986331a13d8d025a92cf0ea
    sha256:
      config.json: 88af762cfb15fa9ce183c84dcbfdc9d635196ba635dfe81f265fdd21d67f4c4c
      model.safetensors: 3404a1ffd8da507042e8161013ba2a4fc49858b4e3f8fbf5ce5724f94883aec3
      tokenizer.json: 55c5edcfb8936895e019b2d8f97dcb547734f25b29f95009155f4c8c15649aae
      tokenizer_config.json: 0f6d13e6f4da6f9e24f22ada6bc3be571123d858d7c0c05a8a7cd55a9c23c2e8
      vocab.txt: 45bbac6b341c319adc98a532532882e91a9cefc0329aa57bac9ae761c27b291c
  distilbert/distilgpt2:
    commit: 2290a62682d06624634c1f46a6ad5be0f47f38aa
    sha256:
      config.json: 4ec5947c1d59fee6212cdf3b0ec1a53eac02092554c5ff0a733488cbd2c64f3a
      generation_config.json: b90eadacf585a743a30ea51e8b5c88b8d282a2a34dc0c7e556d0987cdbd68805
      merges.txt: 1ce1664773c50f3e0cc8842619a93edc4624525b728b188a9e0be33b7726adc5
      model.safetensors: e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b
      tokenizer.json: 8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6
      tokenizer_config.json: 5e04eb606e3a1583530a42e36c2a6b6615c86f34fe77e44d9ddeb43ff940931f
      vocab.json: 196139668be63f3b5d6574427317ae82f612a97c5d1cdaf36ed2256dbf636783
  FacebookAI/xlm-roberta-base:
    commit: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
    sha256:
      config.json: d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579
      model.safetensors: 6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb
      sentencepiece.bpe.model: cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865
      tokenizer.json: a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c
      tokenizer_config.json: 994f46754c5bf4014f1aa92d34b1374319c3a6b3f702105cd5b742beaecd18ce
  HuggingFaceTB/SmolLM2-135M-Instruct:
    commit: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    sha256:
      config.json: 8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a
      generation_config.json: 87b916edaaab66b3899b9d0dd0752727dff6666686da0504d89ae0a6e055a013
      merges.txt: 0b54e8aa4e53d5383e2e4bc635a56b43f9647f7b13832d5d9ecd8f82dac4f510
      model.safetensors: 5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c
      special_tokens_map.json: 2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52
      tokenizer.json: 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c
      tokenizer_config.json: 4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df
      vocab.json: 82b84012e3add4d01d12ba14442026e49b8cbbaead1f79ecf3d919784f82dc79
  # These two as MTEB or several other projects name them. Their files have not been seen.
  DeepPavlov/rubert-base-cased:
    commit: 4036cab694767a299f2b9e6492909664d9414229
  dbmdz/bert-base-turkish-cased:
    commit: b6e1de16c983e0f2c70664591ea3f22810072608
