"""From a dump to token shards. A large corpus is made in chunks, and its rule then only joins them."""

from goodtok.wiring.chunks import chunk_files, join_options


rule extract_dump:
    input:
        wiring.inputs(stages.EXTRACTION),
        chunks=chunk_files(invocation, stages.EXTRACTION, stages.EXTRACTION_CHUNK),
    output:
        f"{paths.CORPUS}/paragraphs.txt",
    params:
        **wiring.params(stages.EXTRACTION),
        processes=lambda w, threads: "" if grid.corpus(w.language).text else f"--processes {threads}",
        join=join_options,
    threads: lambda w, input: 1 if input.get("chunks") else CORES
    log:
        "logs/extract_dump/{language}.log",
    benchmark:
        "logs/extract_dump/{language}.tsv"
    resources:
        **wiring.resources(stages.EXTRACTION),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command} {params.processes} {params.join}"


rule extract_piece:
    input:
        wiring.inputs(stages.EXTRACTION_CHUNK),
    output:
        temp(paths.PARAGRAPHS_CHUNK),
    params:
        **wiring.params(stages.EXTRACTION_CHUNK),
    threads: CORES
    log:
        "logs/extract_piece/{language}/{piece}.log",
    resources:
        **wiring.resources(stages.EXTRACTION),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command} --processes {threads}"


rule train_segmenter:
    input:
        wiring.inputs(stages.SEGMENTER),
    output:
        paths.SEGMENTER,
    params:
        **wiring.params(stages.SEGMENTER),
    log:
        "logs/train_segmenter/{segmenter}.log",
    resources:
        **wiring.resources(stages.SEGMENTER),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"


rule segment_corpus:
    input:
        wiring.inputs(stages.SEGMENTATION),
        chunks=chunk_files(invocation, stages.SEGMENTATION, stages.SEGMENTATION_CHUNK),
    output:
        heldout=f"{paths.CORPUS}/heldout.txt",
        train=f"{paths.CORPUS}/train.txt",
    params:
        **wiring.params(stages.SEGMENTATION),
        join=join_options,
    threads: lambda w, input: 1 if input.get("chunks") else CORES
    log:
        "logs/segment_corpus/{language}.log",
    benchmark:
        "logs/segment_corpus/{language}.tsv"
    resources:
        **wiring.resources(stages.SEGMENTATION),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command} --processes {threads} {params.join}"


use rule extract_piece as segment_piece with:
    input:
        wiring.inputs(stages.SEGMENTATION_CHUNK),
    output:
        temp(paths.SENTENCES_CHUNK),
    params:
        **wiring.params(stages.SEGMENTATION_CHUNK),
    log:
        "logs/segment_piece/{language}/{piece}.log",
    resources:
        **wiring.resources(stages.SEGMENTATION),


rule divide_documents:
    """The corpus as it was written, with no segmenter."""
    input:
        wiring.inputs(stages.DOCUMENTS),
    output:
        heldout=f"{paths.DOCUMENTS}/heldout.jsonl",
        train=f"{paths.DOCUMENTS}/train.jsonl",
    params:
        **wiring.params(stages.DOCUMENTS),
    log:
        "logs/divide_documents/{language}.log",
    resources:
        **wiring.resources(stages.DOCUMENTS),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"


rule tokenize_corpus:
    input:
        wiring.inputs(stages.TOKENS),
    output:
        directory(paths.TOKENS),
    params:
        **wiring.params(stages.TOKENS),
    threads: CORES
    # It refuses a tokenizer that loses text which a model must predict, which should show before any training.
    priority: 1
    log:
        "logs/tokenize_corpus/{language}/{tokenizer}.log",
    benchmark:
        "logs/tokenize_corpus/{language}/{tokenizer}.tsv"
    resources:
        **wiring.resources(stages.TOKENS),
    conda:
        GENERAL_ENV
    shell:
        "RAYON_NUM_THREADS={threads} {params.goodtok} --log {log:q} {params.command}"


rule count_tokens:
    """For the verdict: what a tokenizer costs, and the floor that its models must beat."""
    input:
        wiring.inputs(stages.COUNTS),
    output:
        paths.COUNTS,
    params:
        **wiring.params(stages.COUNTS),
    log:
        "logs/count_tokens/{language}/{tokenizer}/{bytes}.log",
    resources:
        **wiring.resources(stages.COUNTS),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"


rule find_overlap:
    """For the verdict: how many of a task's test examples are in the corpus."""
    input:
        wiring.inputs(stages.OVERLAP),
    output:
        paths.OVERLAP,
    params:
        **wiring.params(stages.OVERLAP),
    log:
        "logs/find_overlap/{language}/{task}.log",
    resources:
        **wiring.resources(stages.OVERLAP),
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} {params.command}"
