"""From a dump to token shards."""


def filter_option(wildcards):
    bounds = grid.corpus(wildcards.language).filter
    return options(filter=bounds and as_json(bounds))


def extraction_command(wildcards):
    corpus = grid.corpus(wildcards.language)
    if corpus.text:
        return f"import-text {options(encoding=corpus.encoding, field=corpus.text_field)}"
    return "extract --footnotes" if corpus.footnotes else "extract --no-footnotes"


def segmenter_input(wildcards):
    name = grid.corpus(wildcards.language).segmenter
    return present(segmenter=name and paths.segmenter(name))


rule extract_dump:
    input:
        lambda w: paths.corpus_files(grid.corpus(w.language)),
    output:
        layout.CORPUS + "/paragraphs.txt",
    params:
        command=extraction_command,
        code=lambda w: code("corpus/extract.py", "corpus/text.py" if grid.corpus(w.language).text else "corpus/dump.py"),
        processes=lambda w, threads: "" if grid.corpus(w.language).text else f"--processes {threads}",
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
        "{GOODTOK} --log {log:q} {params.command} {input:q} {params.processes} --output {output:q}"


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
        unpack(segmenter_input),
        paragraphs=rules.extract_dump.output[0],
    output:
        heldout=layout.CORPUS + "/heldout.txt",
        train=layout.CORPUS + "/train.txt",
    params:
        heldout_bytes=lambda w: grid.corpus(w.language).heldout_bytes,
        filter=filter_option,
        segmenter=lambda w, input: options(segmenter=input.get("segmenter")),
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
        "{GOODTOK} --log {log:q} segment {input.paragraphs:q} {params.segmenter} {params.filter}"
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
