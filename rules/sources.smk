"""The only rules that use the network.

A params function that takes `output` is not tracked by Snakemake: a new URL fetches nothing again.
"""


def any_of(resources):
    names = (re.escape(path.removeprefix("resources/")) for path in resources)
    return "|".join(names) or "(?!)"


def wanted(kind, wildcards):
    return kind[f"resources/{wildcards.path}"]


def expected_checksum(wildcards):
    source, file = wanted(downloads.files, wildcards)
    return source.sha256.get(file)


rule fetch_file:
    output:
        "resources/{path}",
    wildcard_constraints:
        path=any_of(downloads.files),
    params:
        sha256=expected_checksum,
        file=lambda w: wanted(downloads.files, w)[1],
        source=lambda w, output: as_json(wanted(downloads.files, w)[0]),
    log:
        "logs/fetch/{path}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} fetch-file --source {params.source:q} {ACCESS} -- {params.file:q}"


rule fetch_dump:
    output:
        "resources/{path}",
    wildcard_constraints:
        path=any_of(downloads.dumps),
    params:
        wiki=lambda w: wanted(downloads.dumps, w).wiki,
        version=lambda w: wanted(downloads.dumps, w).dump,
        source=lambda w, output: as_json(catalog.sources[wanted(downloads.dumps, w).source]),
    log:
        "logs/fetch/{path}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} fetch-dump {params.wiki:q} {params.version:q}"
        " --source {params.source:q} {ACCESS}"


rule fetch_checkpoint:
    output:
        directory("resources/{path}"),
    wildcard_constraints:
        path=any_of(downloads.checkpoints),
    params:
        hub=lambda w: wanted(downloads.checkpoints, w)[0].hub,
        revision=lambda w: wanted(downloads.checkpoints, w)[0].revision,
        part=lambda w: wanted(downloads.checkpoints, w)[1],
        row=lambda w, output: as_json(wanted(downloads.checkpoints, w)[0]),
    log:
        "logs/fetch/{path}.log",
    localrule: True
    conda:
        GENERAL_ENV
    shell:
        "{GOODTOK} --log {log:q} fetch-checkpoint {params.part} --checkpoint {params.row:q} {ACCESS}"


@cache
def announce_missing_manual():
    missing = downloads.missing_manual(downloads.needed())
    if missing:
        print(downloads.instructions(missing), file=sys.stderr)
    return missing


def obtainable(wildcards):
    return [path for path in downloads.needed() if path not in announce_missing_manual()]


if workflow.output_settings.dryrun:
    announce_missing_manual()


# Runs before the first job of a real run, once it is known what the targets need.
onstart:
    freeze_config()
    outputs = sorted(str(file) for job in workflow.dag.needrun_jobs() for file in job.output)
    if missing := downloads.missing_manual(outputs):
        sys.exit(downloads.instructions(missing))
