"""A study of a language that the paper lacks, from local files."""

import gzip
import json
import shutil

from support import DEMO_DATA, write

NORWEGIAN = r"""
languages: [no]
catalog:
  languages:
    no:
      name: Norwegian
      corpus: {text: [data\text.jsonl.gz], heldout_bytes: 1500, segmenter: none}
      treebank: data/demo-ud-train.conllu
      datasets:
        sa: {train: data/reviews.csv}
        qa: {train: ../my study/data/questions-train.json}
"""


def norwegian_config(tmp_path, paragraphs):
    """As Notepad saves it."""
    data = shutil.copytree(DEMO_DATA, tmp_path / "my study/data")
    records = "".join(json.dumps({"text": text}) + "\n" for text in paragraphs.read_text().split("\n\n")[:-1])
    write(data / "text.jsonl.gz", gzip.compress(records.encode()))
    return write(data.parent / "config.yaml", "\ufeff" + NORWEGIAN.replace("\n", "\r\n"))
