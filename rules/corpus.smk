"""From a dump to token shards."""


def filter_option(wildcards):
    bounds = grid.corpus(wildcards.language).filter
    return options(filter=bounds and as_json(bounds))


rule extract_dump:
    input:
        lambda w: paths.dump(grid.corpus(w.language)),
    output:
        layout.CORPUS + "/paragraphs.txt",
    params:
        footnotes=lambda w: "--footnotes" if grid.corpus(w.language).footnotes else "--no-footnotes",
        code=code("corpus/dump.py", "corpus/extract.py"),
    threads: study.compute.corpus_threads
    log:
        "logs/extract_dump/{language}.log",
    benchmark:
        "logs/extract_dump/{language}.tsv"
    resources:
        **asks("extract"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} extract {input:q} {params.footnotes} --processes {threads} --output {output:q}"


rule train_segmenter:
    input:
        lambda w: paths.dataset_files(catalog.segmenters[w.segmenter].treebank, "train"),
    output:
        layout.SEGMENTER,
    params:
        epochs=lambda w: catalog.segmenters[w.segmenter].epochs,
        code=code("archives.py", "corpus/udpipe.py"),
    log:
        "logs/train_segmenter/{segmenter}.log",
    resources:
        **asks("tokenize"),
    conda:
        GENERAL_ENV
    shell:
        # UDPipe reports its epochs on stderr.
        "{GOODTOK} train-segmenter {input:q} --epochs {params.epochs} --output {output:q} 2> {log:q}"


rule segment_corpus:
    input:
        paragraphs=rules.extract_dump.output[0],
        segmenter=lambda w: paths.segmenter(grid.corpus(w.language).segmenter),
    output:
        heldout=layout.CORPUS + "/heldout.txt",
        train=layout.CORPUS + "/train.txt",
    params:
        heldout_bytes=lambda w: grid.corpus(w.language).heldout_bytes,
        filter=filter_option,
        folder=subpath(output.train, parent=True),
        code=code("corpus/segment.py", "corpus/udpipe.py", "corpus/quality.py", "corpus/articles.py"),
    threads: study.compute.corpus_threads
    log:
        "logs/segment_corpus/{language}.log",
    benchmark:
        "logs/segment_corpus/{language}.tsv"
    resources:
        **asks("segment"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} segment {input.paragraphs:q} --segmenter {input.segmenter:q} {params.filter}"
        " --heldout-bytes {params.heldout_bytes} --processes {threads} --output {params.folder:q}"


rule tokenize_corpus:
    input:
        tokenizer=layout.TOKENIZER,
        heldout=rules.segment_corpus.output.heldout,
        train=rules.segment_corpus.output.train,
    output:
        directory(layout.TOKENS),
    params:
        code=code(*TOKENIZER_CODE, "corpus/shards.py", "corpus/articles.py"),
    threads: study.compute.corpus_threads
    log:
        "logs/tokenize_corpus/{language}/{tokenizer}.log",
    benchmark:
        "logs/tokenize_corpus/{language}/{tokenizer}.tsv"
    resources:
        **asks("tokenize"),
    conda:
        GENERAL_ENV
    shell:
        "RAYON_NUM_THREADS={threads} {GOODTOK} --log {log:q} tokenize --tokenizer {input.tokenizer:q}"
        " --train {input.train:q} --heldout {input.heldout:q} --output {output:q}"
