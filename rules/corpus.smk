"""From a dump to token shards."""


rule extract_dump:
    input:
        wiring.inputs(jobs.extraction),
    output:
        paths.CORPUS + "/paragraphs.txt",
    params:
        **wiring.params(jobs.extraction),
        processes=lambda w, threads: "" if grid.corpus(w.language).text else f"--processes {threads}",
    threads: CORES
    log:
        "logs/extract_dump/{language}.log",
    benchmark:
        "logs/extract_dump/{language}.tsv"
    resources:
        **wiring.resources(Need(memory_mb=2000 + 1000 * CORES, minutes=240)),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} {params.processes}"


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
        **wiring.resources(Need(memory_mb=8000, minutes=60)),
    conda:
        GENERAL_ENV
    shell:
        # UDPipe reports its epochs on stderr.
        "{GOODTOK} {params.command} 2> {log:q}"


rule segment_corpus:
    input:
        wiring.inputs(jobs.segmentation),
    output:
        heldout=paths.CORPUS + "/heldout.txt",
        train=paths.CORPUS + "/train.txt",
    params:
        **wiring.params(jobs.segmentation),
    threads: CORES
    log:
        "logs/segment_corpus/{language}.log",
    benchmark:
        "logs/segment_corpus/{language}.tsv"
    resources:
        **wiring.resources(Need(memory_mb=2000 + 250 * CORES, minutes=240)),
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} {params.command} --processes {threads}"


rule tokenize_corpus:
    input:
        wiring.inputs(jobs.tokens),
    output:
        directory(paths.TOKENS),
    params:
        **wiring.params(jobs.tokens),
    threads: CORES
    log:
        "logs/tokenize_corpus/{language}/{tokenizer}.log",
    benchmark:
        "logs/tokenize_corpus/{language}/{tokenizer}.tsv"
    resources:
        **wiring.resources(Need(memory_mb=8000, minutes=60)),
    conda:
        GENERAL_ENV
    shell:
        "RAYON_NUM_THREADS={threads} {GOODTOK} --log {log:q} {params.command}"
