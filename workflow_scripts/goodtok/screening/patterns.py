"""The choices of a pattern, which cuts text into the pre-tokens that no entry may cross."""

from typing import Any, NamedTuple

from goodtok.tokenizer.fit import UNSPACED_SCRIPTS

GPT2 = r"'(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
# Combining marks and joiners.
MARKS = r"\p{M}\x{200c}\x{200d}"
# With the sign that lengthens a Japanese vowel, which belongs to no script.
UNSPACED = UNSPACED_SCRIPTS + r"\x{30fc}"
DIGIT_GROUPS = {1: "single digits", 2: "digits in twos", 3: "digits in threes", 4: "digits in fours"}
# A pattern takes the place of the best so far if it saves this share of the cost.
NOTABLE_SAVING = 0.0005


class Cuts(NamedTuple):
    digits: int = 3
    sign_opens_word: bool = True
    indentation_joins: bool = True
    marks_join: bool = True
    unspaced_apart: bool = False

    @property
    def pattern(self) -> str:
        letter = rf"[\p{{L}}{MARKS}]" if self.marks_join else r"\p{L}"
        opening, words = r"[^\r\n\p{L}\p{N}]?" if self.sign_opens_word else " ?", [f"{letter}+"]
        if self.unspaced_apart:
            words = [f"[{letter}&&[{UNSPACED}]]+", f"[{letter}&&[^{UNSPACED}]]+"]
        parts = [
            *(opening + word for word in words),
            rf" ?\p{{N}}{{1,{self.digits}}}" if self.digits > 1 else r"\p{N}",
            r" ?[^\s\p{L}\p{N}]+",
            *([] if self.indentation_joins else [r"\s*[\r\n]+"]),
            r"\s+(?!\S)|\s+",
        ]
        return "|".join(parts)

    @property
    def label(self) -> str:
        """By its digits, and by whatever else is not as at the start."""
        changed = (CHANGED[key] for key in CHANGED if getattr(self, key) != self._field_defaults[key])
        return ", ".join([DIGIT_GROUPS[self.digits], *changed]).capitalize()


CHANGED = {
    "sign_opens_word": "signs apart from words",
    "indentation_joins": "line breaks apart from indentation",
    "marks_join": "marks apart from letters",
    "unspaced_apart": "scripts without spaces apart",
}
# Each is tried on the best pattern so far.
CHANGES: list[dict[str, Any]] = [
    *({key: not Cuts._field_defaults[key]} for key in CHANGED),
    *({"digits": digits} for digits in (1, 2, 4)),
]
