"""The quick reader of forms agrees with the strict one, or leaves the file to it."""

import random

from support import conllu

from goodtok.errors import InputError
from goodtok.formats.conllu import Nodes, parse_nodes
from goodtok.formats.conllu_forms import regular_forms

TREEBANK = "# text = a\tb\n" + conllu(
    *("1 Ádá X 0 root", "2-3 del _ _ _", "2 de X 1 dep", "3 _ X 1 dep", "3.1 字 X _ _", ""),
    *("0.1 e X _ _", *(f"{number} #{number} X 0 root" for number in range(1, 12)), ""),
)


def strictly(text):
    try:
        return list(map(Nodes.forms, parse_nodes(text, "x")))
    except InputError:
        return "a fault"


def test_damaged_treebanks():
    assert regular_forms(TREEBANK.encode()) == strictly(TREEBANK) != "a fault"
    draw, taken = random.Random(0), 0
    for _ in range(1500):
        place = draw.randrange(len(TREEBANK))
        new = draw.choice(["", "\n", "\t", " ", "0", "1", "-", ".", "#", '"', "\0", "\n\n", "٢"])
        text = TREEBANK[:place] + new + TREEBANK[place + draw.choice([0, 1, 1, 30]) :]
        if found := regular_forms(text.encode()):
            taken += 1
            assert found == strictly(text), text
    assert 300 < taken < 1200


def test_real_treebanks_are_regular(mirror):
    for file in sorted(mirror.glob("ud/*/*-dev.conllu")):
        assert regular_forms(file.read_bytes()) == strictly(file.read_text())
