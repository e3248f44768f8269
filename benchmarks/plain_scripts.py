"""What a competent user would write in place of goodtok's text commands. It imports nothing of goodtok."""

import json
import os
import subprocess
import sys
from collections import Counter
from functools import cache, partial
from multiprocessing import Pool
from pathlib import Path
from typing import Any

WORDS_PER_TEXT = 100


def _tokenizer(folder: str) -> Any:
    """transformers would take seconds to import."""
    from tokenizers import BertWordPieceTokenizer

    lowercase = json.loads(Path(folder, "tokenizer_config.json").read_text())["do_lower_case"]
    return BertWordPieceTokenizer(f"{folder}/vocab.txt", lowercase=lowercase)._tokenizer


def measure(vocabulary: str, output: str, *treebanks: str) -> None:
    counts: Counter[str] = Counter()
    for treebank in treebanks:
        lines = Path(treebank).read_text(encoding="utf-8").split("\n")
        rows = (line.split("\t", 2) for line in lines if line[:1].isdigit())
        counts.update(row[1] for row in rows if "-" not in row[0])
    tokenizer, totals = _tokenizer(vocabulary), Counter[str]()
    encodings = tokenizer.encode_batch_fast([word.split()[0] for word in counts], add_special_tokens=False)
    unknown = tokenizer.token_to_id("[UNK]")
    for count, ids in zip(counts.values(), (encoding.ids for encoding in encodings), strict=True):
        totals["words"] += count * bool(ids)
        totals["fertility"] += count * len(ids)
        totals["continued"] += count * (len(ids) > 1)
        totals["unknown"] += count * (unknown in ids)
    words = totals.pop("words")
    Path(output).write_text(json.dumps({"words": words} | {name: n / words for name, n in totals.items()}))


def prune(vocabulary: str, output: str, text: str) -> None:
    tokenizer, words = _tokenizer(vocabulary), dict[str, None]()
    with Path(text).open(encoding="utf-8") as lines:
        while batch := lines.readlines(2**20):
            words.update(dict.fromkeys(" ".join(batch).split(" ")))
    distinct = list(words)
    texts = [" ".join(distinct[n : n + WORDS_PER_TEXT]) for n in range(0, len(distinct), WORDS_PER_TEXT)]
    kept = dict.fromkeys(sorted(tokenizer.get_added_tokens_decoder()))
    for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False):
        kept.update(dict.fromkeys(encoding.ids))
    Path(output).write_text("".join(f"{tokenizer.id_to_token(entry)}\n" for entry in kept), encoding="utf-8")


def encode(folder: str, output: str, text: str) -> None:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    with Path(text).open(encoding="utf-8") as lines:
        documents = [json.loads(line)["text"] for line in lines]
    tokens = sum(map(len, tokenizer.encode_batch_fast(documents, add_special_tokens=False)))
    Path(output).write_text(json.dumps({"it": {"tokens": tokens}}))


def byte_bpe(documents: list[str], size: int) -> Any:
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(documents, size, min_frequency=0, show_progress=False)
    return tokenizer


def corpus(segmenter: str, output: str, dump: str) -> None:
    processes = len(os.sched_getaffinity(0))
    options = [f"--processes={processes}", "--no-templates", "--json", "-o", output]
    subprocess.run([sys.executable, "-m", "wikiextractor.WikiExtractor", dump, *options], check=True)
    lines = (
        line for part in sorted(Path(output).glob("*/wiki_*")) for line in part.read_bytes().splitlines()
    )
    with Pool(processes) as pool, Path(output, "sentences.txt").open("w", encoding="utf-8") as sentences:
        sentences.writelines(pool.imap(partial(_segment, segmenter), lines))


def _segment(segmenter: str, line: bytes) -> str:
    article = json.loads(line)
    return (
        _pipeline(segmenter)[1].process(f"{article['title']}\n{article['text']}".replace("\n", "\n\n")) + "\n"
    )


@cache
def _pipeline(segmenter: str) -> tuple[Any, Any]:
    from ufal import udpipe

    model = udpipe.Model.load(segmenter)
    return model, udpipe.Pipeline(model, "tokenize", udpipe.Pipeline.NONE, udpipe.Pipeline.NONE, "horizontal")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
