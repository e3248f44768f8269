"""Time and memory of each job from a dump to the first training step, at two sizes of corpus."""

import argparse
import bz2
import json
import os
import random
import re
import string
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import samples

# The text that the two sample dumps give together.
SAMPLE_MEGABYTES = 6.18
LONG_WORD = re.compile(r"(?<= )[a-z]{9,}(?=[ ,.])")


def write_dump(mirror: Path, megabytes: float, output: Path) -> None:
    """Copies of real pages. Each spells long words anew, so that the vocabulary grows as fast as the text."""
    (head, english), (_, italian) = (
        samples.dump_parts(mirror / dump) for dump in (samples.ENGLISH_DUMP, samples.ITALIAN_DUMP)
    )
    pages, draw = english + italian, random.Random(0)
    draw.shuffle(pages)
    with bz2.open(output, "wt", compresslevel=1, encoding="utf-8") as dump:
        dump.write(head)
        for number in range(round(len(pages) * megabytes / SAMPLE_MEGABYTES)):
            if number % len(pages) == 0:
                cipher = str.maketrans(
                    string.ascii_lowercase, "".join(draw.sample(string.ascii_lowercase, 26))
                )
            dump.write(respell(pages[number % len(pages)], cipher))
        dump.write("</mediawiki>\n")


def respell(page: str, cipher: dict[int, int]) -> str:
    return LONG_WORD.sub(lambda word: word[0].translate(cipher), page)


def jobs(mirror: Path) -> dict[str, list[object]]:
    processes, mbert = f"--processes={os.cpu_count()}", mirror / "vocab/bert-base-multilingual-cased"
    # An official model is nine times slower. Neither keeps anything from one paragraph to the next.
    segmenter = mirror / "udpipe/czech-test.udpipe"
    recipe = {
        "learning_rate": 1e-4,
        "batch": 64,
        "trains": "everything",
        "phases": [{"steps": 1, "length": 128}],
    }
    tiny = {"layers": 1, "width": 16, "heads": 1, "feed_forward": 16}
    return {
        "extract": ["dump.xml.bz2", processes, "--output=paragraphs.txt"],
        "segment": [
            "paragraphs.txt",
            processes,
            "--segmenter",
            segmenter,
            "--heldout-bytes=9999",
            "--output=.",
        ],
        "prune-tokenizer": ["train.txt", "--tokenizer", mbert, "--output=pruned"],
        "train-tokenizer": ["train.txt", '--training={"size": 32000}', "--output=trained"],
        "tokenize": ["--tokenizer=trained", "--train=train.txt", "--heldout=heldout.txt", "--output=tokens"],
        "pretrain": [
            *("--recipe", json.dumps(recipe), "--architecture", json.dumps(tiny)),
            *(
                "--tokenizer=trained",
                "--tokens=tokens",
                "--output=encoder",
                '--compute={"tokens_per_pass": 1024}',
            ),
        ],
    }


def time_job(name: str, arguments: list[object]) -> str:
    """The memory is that of the job's largest process."""
    started = time.perf_counter()
    job = subprocess.Popen([sys.executable, "-m", "goodtok", "--log=log", name, *map(str, arguments)])
    _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    seconds, cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return f"{name:<18}{seconds:7.1f} s{cpu_seconds:7.1f} CPU s{usage.ru_maxrss / 1e3:7.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", type=Path, required=True)
    parser.add_argument("megabytes", type=float, nargs="*", default=[20, 200])
    given = parser.parse_args()
    mirror = given.mirror.resolve()
    for megabytes in given.megabytes:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_dump(mirror, megabytes, Path("dump.xml.bz2"))
            for name, arguments in jobs(mirror).items():
                print(time_job(name, arguments), flush=True)
            print(f"... for {Path('paragraphs.txt').stat().st_size / 1e6:.0f} MB of text\n")


if __name__ == "__main__":
    main()
