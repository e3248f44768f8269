"""Made-up sources in different scripts, whose words follow Zipf's law."""

import json
import random

from support import write

SCRIPTS = {
    "latin": ("bdfgklmnprstv", "aeiou"),
    "cyrillic": ("бвгдклмнпрст", "аеиоу"),
    "thai": ("กขคงจดตนบปมรลส", ["า", "ิ", "ี่", "ู้"]),
}


def documents(script, count, seed=0, words=40):
    (consonants, vowels), fixed, draw = SCRIPTS[script], random.Random(script), random.Random(seed)
    lexicon = [
        "".join(fixed.choice(consonants) + fixed.choice(vowels) for _ in range(1 + min(3, rank // 20)))
        for rank in range(1500)
    ]
    weights = [1 / (rank + 2) for rank in range(len(lexicon))]
    marks = ["", "", "", "", "", "", ",", ".", ".\n", "’s"]

    def document():
        drawn = draw.choices(lexicon, weights, k=words)
        return " ".join(word + draw.choice(marks) for word in drawn).replace("\n ", "\n").strip()

    return [document() for _ in range(count)]


def write_source(path, texts):
    return write(path, "".join(json.dumps({"text": text}) + "\n" for text in texts))


def three_sources(folder, count=600):
    return {script: write_source(folder / f"{script}.jsonl", documents(script, count)) for script in SCRIPTS}
