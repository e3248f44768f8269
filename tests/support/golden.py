"""What a redesign must not change. docs/development.md says when and how to record it anew.

PYTHONPATH=tests python -m support.golden [NAME=FINISHED_STUDY]...
"""

import json
import os
import re
import shutil
import sys
import zipfile
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from goodtok.files import json_digest, read_json
from support import ROOT, goodtok, snakemake, write

GOLDEN = ROOT / "tests/golden"
# Each with the files that it needs before it. The paper's study is the defaults alone.
EXAMPLES = {
    "paper": [],
    **{name: [f"{name}/config.yaml"] for name in ("demo", "design", "embedding-starts", "english-small")},
    **{name: [f"{name}/config.yaml"] for name in ("every-stage", "keep-extend-replace", "new-language")},
    **{name: [f"{name}/config.yaml"] for name in ("released", "reproduction", "short-runs", "starter")},
    "arabic-ner": ["reproduction/arabic-ner.yaml"],
    "three-languages": ["three-languages/config.yaml"],
    "track-record": ["track-record/reference.yaml"],
    "xlm-r": ["new-language/config.yaml", "xlm-r/config.yaml", "xlm-r/short.yaml"],
}
# The examples name these, and leave it to the user to bring them.
USERS_FILES = (
    *(f"design/text/{code}.jsonl.bz2" for code in ("en", "hu", "ru", "th")),
    "design/text/python/mill.py",
    *(f"three-languages/text/{code}.jsonl.bz2" for code in ("hu", "ru", "en")),
    "track-record/hu.jsonl.bz2",
    "track-record/llama_models/llama3/tokenizer.model",
    "track-record/mistral_common/data/tekken_240911.json",
    "track-record/qwen_agent/utils/qwen.tiktoken",
    *(f"reproduction/vocab/mbert-pruned-{code}/vocab.txt" for code in ("ko", "tr")),
)
STUDIES = ("demo", "every-stage", "causal")
VERDICT_FILES = ("verdict.csv", "verdict.md", "verdict.html")
# Their bytes depend on the processor's order of sums.
WEIGHTS = ("model.safetensors", "adapter.safetensors")


def planned_settings(example, folder):
    """By rule, each job of a dry run: its outputs and, if it has a stamp, its settings and its command."""
    examples = shutil.copytree(ROOT / "examples", folder / "examples", dirs_exist_ok=True)
    for file in USERS_FILES:
        write(examples / file, "")
    files = [examples / file for file in EXAMPLES[example]]
    printed = snakemake(folder, "--dry-run", "--printshellcmds", *(["--configfile", *files] if files else []))
    jobs = defaultdict(list)
    for block in printed.replace(str(folder), "STUDY").split("\n\n"):
        if found := re.search(r"^rule (\w+):\n(?:.*\n)*?    output: (.*)", block, re.M):
            stamped = re.search(r"""--stamp '.*?"settings": "(\w+)".*?\]\}' (.*?) --output""", block)
            jobs[found[1]].append([sorted(found[2].split(", ")), *(stamped.groups() if stamped else ())])
    return {rule: sorted(jobs[rule]) for rule in sorted(jobs)}


def summary(jobs):
    return {rule: f"{len(own)} jobs, {json_digest(own)[:12]}" for rule, own in jobs.items()}


def identities(study):
    """By output, the fingerprint of each training and all that it is a digest of."""
    return {
        output: {"fingerprint": state.name, **read_json(state / "identity.json")}
        for state in (study / "results/states").iterdir()
        for output in read_json(state / "requests.json")
    }


def packed_digests(pack):
    """By output: the digests of its settings and inputs, and the names of its files."""
    jobs = json.loads(zipfile.Path(pack, "pack.json").read_text())["jobs"]
    return {
        output: [job["stamp"]["settings"], job["stamp"]["inputs"], job["files"]]
        for output, job in jobs.items()
    }


def record(file, value):
    write(GOLDEN / file, json.dumps(value, indent=1, sort_keys=True) + "\n")


def record_study(name, study):
    os.chdir(study)
    (GOLDEN / name).mkdir(exist_ok=True)
    goodtok("pack", "--output", GOLDEN / name / "pack.zip")
    record(f"{name}/fingerprints.json", identities(study))
    for file in VERDICT_FILES:
        write(GOLDEN / name / file, (study / "results" / file).read_bytes())


if __name__ == "__main__":
    for name, study in (argument.split("=") for argument in sys.argv[1:]):
        record_study(name, Path(study).absolute())
    if not sys.argv[1:]:
        with TemporaryDirectory() as empty:
            record("jobs.json", {name: summary(planned_settings(name, Path(empty))) for name in EXAMPLES})
