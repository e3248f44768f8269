"""How many entries to add: from the curve of cost against their number, and how often the text shows them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goodtok.artifacts.render.markup import Table
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.extend import extend
from goodtok.tokenizer.transfer import parts_of_added

COUNTS = (25, 50, 100, 200, 300, 500, 750, *(n * 1000 for n in (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32)))
# Training must meet an entry so often. docs/adapting.md has the measurement.
MIN_SHOWN = 10
# More entries must lower the cost by more than this.
WORTH = 0.02
# With fewer tokens than this for each pre-token, it is the pre-tokenizer that limits the gain.
NEAR_THE_FLOOR = 1.3
# The frequency of the last entries is their mean over this share of all.
LAST_SHARE = 0.1


class Point(NamedTuple):
    added: int
    # On held-out text.
    bytes_per_token: float
    # Of a byte, against that under the old tokenizer.
    cost: float
    # How often a byte of the training text has one of the last entries.
    frequency: float


class Curve:
    """One extension gives all smaller ones, since its last merges can be undone in the counts."""

    def __init__(
        self, old: CausalTokenizer, sample: list[str], heldout: list[str], most: int, entry_cost: float
    ) -> None:
        """`entry_cost` is what an entry adds to the operations of a token, as a share of them."""
        extended = extend(old, [sample], most)
        assert isinstance(extended, CausalTokenizer)
        parts, size, sampled = parts_of_added(extended, old), _size(heldout), _size(sample)
        (_, shown), (tokens, _) = (_undone(extended, parts, texts) for texts in (sample, heldout))
        self.old_bytes_per_token = size / tokens[0]
        self.bytes_per_pre_token = size / sum(len(old.pre_tokens(text)) for text in heldout)
        self.points = [
            Point(
                count,
                size / tokens[count],
                tokens[count] / tokens[0] * (1 + count * entry_cost),
                shown[int((1 - LAST_SHARE) * count) : count].mean() / sampled,
            )
            for count in sorted({int(min(count, len(parts))) for count in (*COUNTS, most)} - {0})
        ]

    def best(self, shown: Sequence[float]) -> Point | None:
        """`shown` says for each point how often training would meet its last entries."""
        usable = [point for point, times in zip(self.points, shown, strict=True) if times >= MIN_SHOWN]
        lowest = min((point.cost for point in usable), default=0)
        return next((point for point in usable if point.cost <= (1 + WORTH) * lowest), None)

    def limit(self, point: Point) -> str | None:
        if self.bytes_per_pre_token > NEAR_THE_FLOOR * point.bytes_per_token:
            return None
        return (
            "The model's pre-tokenizer limits the gain. It cuts this text every"
            f" {self.bytes_per_pre_token:.1f} bytes, and no entry can cross a cut. So no number of entries"
            f" needs under {self.old_bytes_per_token / self.bytes_per_pre_token:.0%} of the old tokens."
        )

    def table(self, shown: Sequence[float], chosen: Point) -> Table:
        rows = [
            [
                f"{point.added:,}",
                f"{point.bytes_per_token:.2f}",
                f"{point.cost:.3f}",
                f"{times:,.0f}",
                "chosen" * (point == chosen),
            ]
            for point, times in zip(self.points, shown, strict=True)
        ]
        caption = (
            f"The old tokenizer has {self.old_bytes_per_token:.2f} bytes per token. Cost: the model's"
            " operations for a byte, against those now."
            " Shown: how often training meets each of the last entries."
        )
        return Table(caption, [], ["Added", "Bytes per token", "Cost", "Shown"], [rows], ("",))


def _undone(
    extended: CausalTokenizer, parts: dict[int, list[int]], texts: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The texts' tokens with none, one and more of the new entries, and each one's count as the last."""
    counts = extended.piece_counts([texts])
    tokens, shown = [counts.sum()], []
    for entry in reversed(parts):
        np.add.at(counts, parts[entry], counts[entry])
        tokens.append(tokens[-1] + counts[entry] * (len(parts[entry]) - 1))
        shown.append(counts[entry])
    return np.array(tokens[::-1]), np.array(shown[::-1])


def _size(texts: list[str]) -> int:
    return sum(len(text.encode()) for text in texts)
