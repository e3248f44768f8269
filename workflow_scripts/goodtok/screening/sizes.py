"""The sizes that a design tries, and the text that they need."""

import math

from goodtok.config.design import MAX_SIZE, MIN_SIZE, Design
from goodtok.config.target import Target

# Of what the target calls for. Several languages, and longer training, call for more.
FACTORS = (0.5, 1, 1.5, 2, 3)
BYTES_PER_ENTRY, FEWEST_BYTES, MOST_BYTES = 1000, 50_000_000, 200_000_000
# Of the sample's size. No source gives more than a tenth of its text.
HELDOUT_SHARE = 0.2


def sizes_for(design: Design, target: Target) -> list[int]:
    if design.size:
        return [design.size]
    return sorted({rounded(factor * target.called_for) for factor in FACTORS})


def rounded(size: float) -> int:
    """To a multiple of 64 or of a larger power of two, which matrix products are fastest with."""
    step = max(64, 2 ** int(math.log2(size) - 4))
    return min(MAX_SIZE, max(step * round(size / step), 64 * math.ceil(MIN_SIZE / 64)))


def sampled_bytes(design: Design, target: Target) -> int:
    wanted = BYTES_PER_ENTRY * max(sizes_for(design, target))
    return design.sample_bytes or min(max(FEWEST_BYTES, wanted), MOST_BYTES)


def heldout_bytes(design: Design, target: Target) -> int:
    return round(HELDOUT_SHARE * max(FEWEST_BYTES, sampled_bytes(design, target)))
