"""Translations of one text, matched sentence by sentence, and what each language costs in tokens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from goodtok.config.target import CONTEXT, Target
from goodtok.errors import InputError
from goodtok.formats.conllu import read_nodes
from goodtok.formats.text import has_suffix
from goodtok.stats.resampling import ratio_of_sums
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.health import check_health, in_words


class Translation(NamedTuple):
    file: Path
    lines: list[str]
    # A treebank's sent_id for each line, if each has its own.
    ids: list[str]
    # If the user gave it one.
    label: str = ""

    @classmethod
    def of(cls, file: Path, lines: list[str], encoding: str) -> "Translation":
        ids = [nodes.id for nodes in read_nodes(file, encoding)] if has_suffix(file, ".conllu") else []
        return cls(file, lines, ids if all(ids) and len(set(ids)) == len(lines) else [])

    def in_order_of(self, other: "Translation") -> "Translation":
        """By sent_id, if the two share any. Otherwise line by line."""
        by_id = dict(zip(self.ids, self.lines, strict=False))
        if by_id.keys() & other.ids:
            for lacking, having in ((self, other), (other, self)):
                if absent := sorted({*having.ids} - {*lacking.ids}):
                    raise InputError(
                        f"{lacking.file} lacks {len(absent):,} sentences of {having.file}, such as sent_id"
                        f" {absent[0]}"
                    )
            return self._replace(lines=[by_id[name] for name in other.ids], ids=other.ids)
        if len(self.lines) != len(other.lines):
            raise InputError(
                f"{self.file}: {len(self.lines):,} parallel lines for the text's {len(other.lines):,}"
                f" in {other.file}"
            )
        return self


def match(
    texts: list[Translation], parallel: list[Translation]
) -> tuple[list[str] | None, list[Translation]]:
    """The translation of the pooled texts. Or, if one file stands against several languages, all of them."""
    if not parallel:
        return None, []
    sides = [[line for one in side for line in one.lines] for side in (texts, parallel)]
    if len(texts) == len(parallel) == 1:
        return parallel[0].in_order_of(texts[0]).lines, []
    if len(sides[0]) == len(sides[1]):
        return sides[1], []
    (reference, *more), others = sorted((texts, parallel), key=len)
    if more:
        raise InputError(
            f"{parallel[0].file}: {len(sides[1]):,} parallel lines for the text's {len(sides[0]):,}"
        )
    return None, [
        reference,
        *(other.in_order_of(reference) for other in others if other[:3] != reference[:3]),
    ]


def seem_translations(texts: Sequence[Translation]) -> bool:
    return len(texts) > 1 and all(text.ids and {*text.ids} == {*texts[0].ids} for text in texts)


def names_of(languages: Sequence[Translation]) -> list[str]:
    names = [language.label or language.file.name for language in languages]
    return names if len({*names}) == len(names) else [str(language.file) for language in languages]


def costs(
    tokenizer: Tokenizer, languages: Sequence[Translation], model: Target | None
) -> dict[str, dict[str, Any]]:
    """By file, its charged tokens over those of the first, and what its sentences cost the model."""
    healths = [check_health(tokenizer, language.lines) for language in languages]
    found = {}
    for name, health in zip(names_of(languages), healths, strict=True):
        cost = ratio_of_sums(health.charged, healths[0].charged)
        found[name] = {
            "cost": cost.value,
            "interval": [] if cost.low is None else [cost.low, cost.high],
            **health.totals(),
            "lost": health.lost,
            "loses": in_words(health.losses),
        }
        if model:
            tokens = float(health.charged.mean())
            found[name]["operations_per_sentence"] = tokens * model.operations_per_token(len(tokenizer))
            found[name]["context_sentences"] = CONTEXT / tokens
    return found
