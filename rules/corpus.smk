"""From a dump to token shards."""


rule extract_dump:
    input:
        inputs_of(jobs.extraction),
    output:
        layout.CORPUS + "/paragraphs.txt",
    params:
        **params_of(jobs.extraction),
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
        "{GOODTOK} --log {log:q} {params.command} {params.processes}"


rule train_segmenter:
    input:
        inputs_of(jobs.segmenter),
    output:
        layout.SEGMENTER,
    params:
        **params_of(jobs.segmenter),
    log:
        "logs/train_segmenter/{segmenter}.log",
    resources:
        **asks("tokenize"),
    conda:
        GENERAL_ENV
    shell:
        # UDPipe reports its epochs on stderr.
        "{GOODTOK} {params.command} 2> {log:q}"


rule segment_corpus:
    input:
        inputs_of(jobs.segmentation),
    output:
        heldout=layout.CORPUS + "/heldout.txt",
        train=layout.CORPUS + "/train.txt",
    params:
        **params_of(jobs.segmentation),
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
        "{GOODTOK} --log {log:q} {params.command} --processes {threads}"


rule tokenize_corpus:
    input:
        inputs_of(jobs.tokens),
    output:
        directory(layout.TOKENS),
    params:
        **params_of(jobs.tokens),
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
        "RAYON_NUM_THREADS={threads} {GOODTOK} --log {log:q} {params.command}"
