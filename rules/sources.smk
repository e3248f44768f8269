"""The only rules that use the network.

Snakemake does not track a params function that takes `output`, so a new URL fetches nothing again.
"""

from goodtok.wiring.downloads import announce_differences, any_of, by_wildcard, earlier_checksum, obtainable

downloads = invocation.downloads
FILES, DUMPS, CHECKPOINTS = map(by_wildcard, (downloads.files, downloads.dumps, downloads.checkpoints))
if workflow.is_main_process:
    announce_differences(downloads)
if invocation.is_dry:
    obtainable(downloads)


rule fetch_file:
    output:
        "resources/{path}",
    wildcard_constraints:
        path=any_of(FILES),
    params:
        sha256=lambda w: FILES[w.path][0].sha256.get(FILES[w.path][1]) or earlier_checksum(invocation, w.path),
        file=lambda w: FILES[w.path][1],
        source=lambda w, output: FILES[w.path][0].as_json(),
        goodtok=goodtok_command,
        access=access_options,
    log:
        "logs/fetch/{path}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} fetch-file --source {params.source:q} {params.access} -- {params.file:q}"


rule fetch_dump:
    output:
        "resources/{path}",
    wildcard_constraints:
        path=any_of(DUMPS),
    params:
        wiki=lambda w: DUMPS[w.path].wiki,
        version=lambda w: DUMPS[w.path].dump,
        source=lambda w, output: study.catalog.sources[DUMPS[w.path].source].as_json(),
        goodtok=goodtok_command,
        access=access_options,
    log:
        "logs/fetch/{path}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} fetch-dump {params.wiki:q} {params.version:q}"
        " --source {params.source:q} {params.access}"


rule fetch_checkpoint:
    output:
        directory("resources/{path}"),
    wildcard_constraints:
        path=any_of(CHECKPOINTS),
    params:
        hub=lambda w: CHECKPOINTS[w.path][0].hub,
        revision=lambda w: CHECKPOINTS[w.path][0].revision,
        part=lambda w: CHECKPOINTS[w.path][1],
        row=lambda w, output: CHECKPOINTS[w.path][0].as_json(),
        goodtok=goodtok_command,
        access=access_options,
    log:
        "logs/fetch/{path}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{params.goodtok} --log {log:q} fetch-checkpoint {params.part} --checkpoint {params.row:q} {params.access}"
