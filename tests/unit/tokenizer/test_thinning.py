"""Fewer distinct words for a trainer, with the same sums."""

import random
from collections import Counter

import pytest

from goodtok.tokenizer.counting import thinned


def letters_of(words):
    return Counter({sign: sum(count * word.count(sign) for word, count in words.items()) for sign in "abc"})


def test_only_the_largest_sources_are_thinned_and_keep_their_letters_counts():
    draw = random.Random(0)
    small, *large = (
        Counter("".join(draw.choices("abc", (5, 2, 1), k=draw.randint(2, 30))) for _ in range(size))
        for size in (300, 20_000, 60_000)
    )
    first, *others = thinned([small, *large], 120_000)
    assert first == small and 90_000 < sum(len(word) for own in (first, *others) for word in own) < 125_000
    for before, after in zip(large, others, strict=True):
        assert letters_of(after) == pytest.approx(letters_of(before), rel=0.05)
        assert after.most_common(9) == before.most_common(9)
    assert thinned([small, *large], 10**7) == [small, *large]
