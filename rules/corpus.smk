"""From a dump to token shards. A large corpus is made in pieces, and its rule then only joins them."""

from goodtok.wiring.chunks import PieceWiring, join_options

piece_wiring = PieceWiring(invocation)


rule extract_dump:
    input:
        wiring.inputs(jobs.extraction),
        pieces=piece_wiring.inputs(jobs.extraction, paths.PARAGRAPHS_PIECE),
    output:
        paths.CORPUS + "/paragraphs.txt",
    params:
        **wiring.params(jobs.extraction),
        processes=lambda w, threads: "" if grid.corpus(w.language).text else f"--processes {threads}",
        join=join_options,
    threads: lambda w, input: 1 if input.get("pieces") else CORES
    log:
        "logs/extract_dump/{language}.log",
    benchmark:
        "logs/extract_dump/{language}.tsv"
    resources:
        **wiring.resources("extract_dump"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} {params.processes} {params.join}"


rule extract_piece:
    input:
        wiring.inputs(jobs.extraction_piece),
    output:
        temp(paths.PARAGRAPHS_PIECE),
    params:
        **wiring.params(jobs.extraction_piece),
    threads: CORES
    log:
        "logs/extract_piece/{language}/{piece}.log",
    resources:
        **wiring.resources("extract_dump"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} --processes {threads}"


rule train_segmenter:
    input:
        wiring.inputs(jobs.segmenter),
    output:
        paths.SEGMENTER,
    params:
        **wiring.params(jobs.segmenter),
    log:
        "logs/train_segmenter/{segmenter}.log",
    resources:
        **wiring.resources("train_segmenter"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"


rule segment_corpus:
    input:
        wiring.inputs(jobs.segmentation),
        pieces=piece_wiring.inputs(jobs.segmentation, paths.SENTENCES_PIECE),
    output:
        heldout=paths.CORPUS + "/heldout.txt",
        train=paths.CORPUS + "/train.txt",
    params:
        **wiring.params(jobs.segmentation),
        join=join_options,
    threads: lambda w, input: 1 if input.get("pieces") else CORES
    log:
        "logs/segment_corpus/{language}.log",
    benchmark:
        "logs/segment_corpus/{language}.tsv"
    resources:
        **wiring.resources("segment_corpus"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} --processes {threads} {params.join}"


use rule extract_piece as segment_piece with:
    input:
        wiring.inputs(jobs.segmentation_piece),
    output:
        temp(paths.SENTENCES_PIECE),
    params:
        **wiring.params(jobs.segmentation_piece),
    log:
        "logs/segment_piece/{language}/{piece}.log",
    resources:
        **wiring.resources("segment_corpus"),


rule divide_documents:
    """For causal models: the corpus as it was written, with no segmenter."""
    input:
        wiring.inputs(jobs.documents),
    output:
        heldout=paths.DOCUMENTS + "/heldout.jsonl",
        train=paths.DOCUMENTS + "/train.jsonl",
    params:
        **wiring.params(jobs.documents),
    log:
        "logs/divide_documents/{language}.log",
    resources:
        **wiring.resources("divide_documents"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"


rule tokenize_corpus:
    input:
        wiring.inputs(jobs.tokens),
    output:
        directory(paths.TOKENS),
    params:
        **wiring.params(jobs.tokens),
    threads: CORES
    # It refuses a tokenizer that loses a causal model's text, which should show before any training.
    priority: 1
    log:
        "logs/tokenize_corpus/{language}/{tokenizer}.log",
    benchmark:
        "logs/tokenize_corpus/{language}/{tokenizer}.tsv"
    resources:
        **wiring.resources("tokenize_corpus"),
    conda:
        GENERAL_ENV
    shell:
        "RAYON_NUM_THREADS={threads} {GOODTOK} --log {log:q} {params.command}"


rule find_overlap:
    """For the verdict: how many of a task's test examples are in the corpus."""
    input:
        wiring.inputs(jobs.overlap),
    output:
        paths.OVERLAP,
    params:
        **wiring.params(jobs.overlap),
    log:
        "logs/find_overlap/{language}/{task}.log",
    resources:
        **wiring.resources("find_overlap"),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command}"
