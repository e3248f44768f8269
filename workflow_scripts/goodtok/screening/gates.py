"""What a tokenizer must pass before its counts matter. docs/design.md gives the reasons."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import regex

from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.health import Tally, tally, unreachable_entries
from goodtok.tokenizer.repeats import Documents

LOSSLESS, UNREACHABLE, UNUSED = "lossless", "unreachable", "unused"
JUNK, MEMORISED, FUSED = "junk", "memorised", "line breaks"
# Among the examples of each gate: the flawed entries that a training had learnt.
LEFT_OUT = "left out"
MAX_UNUSED = 0.2
# In letters, of which a Han character, a kana or a Hangul syllable counts as three.
MAX_LETTERS, WIDE = 24, regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
EXAMPLES = 3
ANY_TEXT = [
    *("Any Text, as it is WRITTEN.", "  two spaces,\ta tab\r\nand line ends \n\n", "\0\x07\x1b[0m\x7f"),
    *(
        "é e\u0301 ﬁ Ａ ½ İ ß",
        "\u00a0\u200b\u2028\u3000\ufeff\ufffd",
        "👩‍👩‍👧 🇹🇭 𠮷 ᚠ ༀ ሀ ن",
        "▁ ▁x <0x41> <unk> ##s Ġ",
    ),
]
NO_TEXT = regex.compile(r"\ufffd|[^\P{Cc}\t\n\r]|\p{Co}|\p{Cn}|(\p{L})\1{4}|(\p{L}{2})\2{3}")
ADDRESS = regex.compile(r"\w@\w|\w://\w|www\.\w|\d{5}|\d+\.\d+\.\d|(?:\p{Ll}\p{Lu}\w*?){4}")
# As in a rule of dashes, or in indentation.
ONE_SIGN = regex.compile(r"\s*(?:\W?(\W|_)\1*\W?)?")
BREAK, SIGN = regex.compile(r"[\r\n]"), regex.compile(r"[\p{P}\p{S}]")
MEANINGS = {
    UNREACHABLE: "can never be produced",
    JUNK: "are junk",
    MEMORISED: "look memorised from a corpus",
    FUSED: "join a line break to punctuation",
}


class Fault(NamedTuple):
    sentence: str
    # They may quote the text.
    examples: list[str]


def flaw_of(entry: bytes) -> str | None:
    """The gate that an entry fails by its text alone. A single byte or character never does."""
    text = entry.decode(errors="ignore")
    if len(text) < 2 and text != "\ufffd":
        return None
    if NO_TEXT.search(text) or _is_misdecoded(text):
        return JUNK
    if BREAK.search(text) and SIGN.search(text):
        return FUSED
    is_long = 3 * len(text) > MAX_LETTERS and len(text.strip()) + 2 * len(WIDE.findall(text)) > MAX_LETTERS
    return MEMORISED if ADDRESS.search(text) or (is_long and not ONE_SIGN.fullmatch(text)) else None


def _is_misdecoded(text: str) -> bool:
    """UTF-8 that was once read as Western European text, as Ã© for é."""
    for encoding in () if text.isascii() else ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            # Other starts make rare scripts, and more often are a real capital before a quotation mark.
            return text.encode(encoding).decode() != text and any(sign in text for sign in "ÂÃÄÅÐÑàâ")
    return False


def learnt_ids(tokenizer: CausalTokenizer) -> list[int]:
    """Neither bytes nor special tokens."""
    entries = enumerate(zip(tokenizer.entries, tokenizer.spelling, strict=True))
    return [number for number, (entry, text) in entries if len(text) > 1 and tokenizer.kind(entry) == "text"]


def shown(entries: Sequence[bytes]) -> list[str]:
    """The longest."""
    return [entry.decode(errors="replace") for entry in sorted(entries, key=len, reverse=True)[:EXAMPLES]]


def faults_of(tokenizer: CausalTokenizer, heldout: Sequence[Tally]) -> tuple[dict[str, Fault], float]:
    """By gate, and the share of its learnt entries that the held-out text never uses."""
    uses, learnt, spelling = (
        np.sum([own.uses for own in heldout], axis=0),
        learnt_ids(tokenizer),
        tokenizer.spelling,
    )
    flawed = {UNREACHABLE: [spelling[tokenizer.ids[entry]] for entry in unreachable_entries(tokenizer, uses)]}
    for number in learnt:
        if gate := flaw_of(spelling[number]):
            flawed.setdefault(gate, []).append(spelling[number])
    faults = {
        gate: Fault(f"{len(own):,} of its entries {MEANINGS[gate]}", shown(own))
        for gate, own in flawed.items()
        if own
    }
    probes = [tally(tokenizer, Documents([text])) for text in ANY_TEXT]
    changed = [text for text, own in zip(ANY_TEXT, probes, strict=True) if not own.is_restored]
    if changed or not all(own.is_restored for own in heldout):
        faults[LOSSLESS] = Fault("some text does not come back from decoding", changed[:1])
    never = [spelling[number] for number in learnt if not uses[number]]
    if (unused := len(never) / max(1, len(learnt))) > MAX_UNUSED:
        faults[UNUSED] = Fault(f"the held-out text never uses {unused:.1%} of its entries", [])
    return faults, unused
