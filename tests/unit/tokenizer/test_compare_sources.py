"""`compare` on source code, folders and tables: it counts the documents as they are written."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import tokenizers
from support import DEMO_DATA, write

import goodtok as api
from goodtok.errors import InputError
from goodtok.tokenizer import compare

PROGRAMS = ["def town(river):\n    if river:\n\n\t\treturn 1\n", "  the = 'river'  # a, b\n"]


def test_every_container_gives_the_counts_of_the_library(folders, tmp_path):
    for number, program in enumerate(PROGRAMS):
        write(tmp_path / f"sources/part{number}/main.py", program)
    records = [{"id": number, "text": program} for number, program in enumerate(PROGRAMS)]
    write(tmp_path / "code.jsonl", "\n".join(map(json.dumps, records)))
    with (tmp_path / "code.csv").open("w", newline="") as file:
        csv.writer(file).writerows([records[0], *(record.values() for record in records)])
    byte_bpe = folders[2]
    plain = tokenizers.Tokenizer.from_file(str(byte_bpe / "tokenizer.json"))
    wanted = sum(len(plain.encode(program, add_special_tokens=False)) for program in PROGRAMS)
    for source in ("sources", "code.jsonl", "code.csv"):
        (found,) = api.compare(tmp_path / source, byte_bpe).values()
        assert (found["tokens"], found["lost_bytes"], found["words"]) == (wanted, 0, 20)


def test_real_tokenizers_count_real_code_as_their_library_does(hub):
    files = sorted(Path(json.__file__).parent.glob("*.py"))
    names = ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct")
    for folder, found in api.compare(files, list(map(hub, names))).items():
        plain = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
        wanted = sum(len(plain.encode(file.read_text(), add_special_tokens=False)) for file in files)
        assert (found["charged_tokens"], found["restored"]) == (wanted, 1)


def test_a_treebanks_folder_stands_for_its_treebanks(folders, tmp_path):
    for name in ("README.md", "LICENSE.txt", "stats.xml", "demo-ud-dev.txt"):
        write(tmp_path / name, "Not its text.")
    files = [shutil.copy(DEMO_DATA / f"demo-ud-{split}.conllu", tmp_path) for split in ("dev", "test")]
    assert api.compare(tmp_path, folders[0]) == api.compare(files, folders[0])
    assert api.measure(tmp_path, folders[0]) == api.measure(files, folders[0])
    write(tmp_path / "more.txt", "the town")
    (found,) = api.compare(tmp_path, folders[0]).values()
    assert "holds treebanks among other text" in found["remarks"][0]
    with pytest.raises(InputError, match=r"holds no \.conllu file"):
        api.measure(folders[0], folders[0])


def test_the_limit_on_the_text_holds_for_a_folder(folders, tmp_path, monkeypatch):
    monkeypatch.setattr(compare, "MAX_CHARACTERS", 100)
    for number in range(3):
        write(tmp_path / f"{number}.py", PROGRAMS[0])
    with pytest.raises(InputError, match="the limit is 100 characters"):
        api.compare(tmp_path, folders[0])
