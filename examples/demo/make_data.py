"""Write the demo's made-up language into the folder `data` beside this file, or into the one given.

A word is a prefix and a random stem. The prefix gives its part of speech, except that nouns and verbs share
theirs: only a capital letter tells them apart. Words follow each other at random, so neighbours give no clue.
"""

import random
import sys
from pathlib import Path

PREFIXES = {"NOUN": "Ka", "VERB": "ka", "ADJ": "mi", "ADV": "su"}
SYLLABLES = [consonant + vowel for consonant in "dlnprt" for vowel in "aeiou"]
SENTENCES = {"train": 160, "dev": 100, "test": 100}
ARTICLES, SENTENCES_PER_ARTICLE = 60, 8


def sentence(dice: random.Random, mark: str = ".") -> list[tuple[str, str]]:
    tags = dice.choices(list(PREFIXES), k=dice.randint(4, 7))
    words = [PREFIXES[tag] + "".join(dice.choices(SYLLABLES, k=dice.randint(1, 3))) for tag in tags]
    return [*zip(words, tags, strict=True), (mark, "PUNCT")]


def text(words: list[tuple[str, str]]) -> str:
    return " ".join(word for word, _ in words)


def conllu(name: str, words: list[tuple[str, str]]) -> str:
    """The language has no syntax, so every word depends on the first."""
    rows = (
        f"{place}\t{word}\t_\t{tag}\t_\t_\t{int(place > 1)}\t{'dep' if place > 1 else 'root'}\t_\t_\n"
        for place, (word, tag) in enumerate(words, 1)
    )
    return f"# sent_id = {name}\n# text = {text(words)}\n{''.join(rows)}\n"


def page(number: int, dice: random.Random) -> str:
    body = " ".join(text(sentence(dice)) for _ in range(SENTENCES_PER_ARTICLE))
    return (
        f"<page>\n<title>Page {number}</title>\n<ns>0</ns>\n<id>{number}</id>\n<revision>\n"
        f'<id>{number}</id>\n<text xml:space="preserve">{body}</text>\n</revision>\n</page>\n'
    )


def main(folder: Path) -> None:
    dice = random.Random(0)
    for split, count in SENTENCES.items():
        # The corpus has no "!", so the tokenizers meet a few unknown words, as real ones do.
        marks = enumerate(dice.choices(".!", (30, 1), k=count), 1)
        sentences = (conllu(f"{split}-{number}", sentence(dice, mark)) for number, mark in marks)
        (folder / f"kamisu-{split}.conllu").write_text("".join(sentences))
    pages = "".join(page(number, dice) for number in range(1, ARTICLES + 1))
    (folder / "kamisuwiki.xml").write_text(f"<mediawiki>\n{pages}</mediawiki>\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "data")
