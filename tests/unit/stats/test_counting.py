"""Bigram counts, a target's cost, and the rule that joins cost and quality."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import LlamaConfig, LlamaForCausalLM

from goodtok.config.target import CONTEXT, Target, target_size
from goodtok.stats.bigrams import bigram_bits
from goodtok.stats.compute import MIN_SLOPE, Entrant, compute_gap, slope_of

ENTRIES = 30


@pytest.fixture
def seen():
    return np.random.default_rng(0).zipf(1.5, (10, 20)) % (ENTRIES - 3)


def test_bigram_chances_add_up_to_one_after_any_token(seen):
    assert sum(2 ** -bigram_bits(seen, [[token]], ENTRIES) for token in range(ENTRIES)) == pytest.approx(1)
    for before in range(ENTRIES):
        pairs = (bigram_bits(seen, [[before, token], []], ENTRIES) for token in range(ENTRIES))
        assert sum(2 ** (bigram_bits(seen, [[before]], ENTRIES) - bits) for bits in pairs) == pytest.approx(1)


def test_bigrams_are_those_of_the_textbook(seen):
    def discount(counts):
        often = Counter(counts.values())
        return (often[1] + 1) / (often[1] + 1 + 2 * (often[2] + 1))

    def spread(counts, token):
        share = discount(counts)
        return (max(counts[token] - share, 0) + share * len(counts) / ENTRIES) / counts.total()

    pairs = Counter(pair for row in seen.tolist() for pair in pairwise(row))
    text, share = [1, 2, 1, 1, 29, 4, 2, 28], discount(pairs)
    bits = -math.log2(spread(Counter(seen.ravel().tolist()), text[0]))
    for before, token in pairwise(text):
        chance = spread(Counter(after for _, after in pairs), token)
        if following := [count for (first, _), count in pairs.items() if first == before]:
            chance = (max(pairs[before, token] - share, 0) + share * len(following) * chance) / sum(following)
        bits -= math.log2(chance)
    assert bigram_bits(seen, [text], ENTRIES) == pytest.approx(bits)


@pytest.mark.parametrize("size", ["100M", "1B", "7B"])
def test_a_tokens_operations_are_those_that_torch_counts(size):
    target = Target.named(size)
    shape = {
        "hidden_size": target.width,
        "intermediate_size": 8 * target.width // 3,
        "num_attention_heads": 8,
    }
    config = LlamaConfig(
        vocab_size=50_000, num_hidden_layers=target.layers, attn_implementation="eager", **shape
    )
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        LlamaForCausalLM(config)(
            torch.zeros(1, CONTEXT, dtype=int), attention_mask=torch.zeros(1, 1, CONTEXT, CONTEXT)
        )
    # The layers are rounded to a whole number.
    assert target.operations_per_token(50_000) == pytest.approx(counter.get_total_flops() / CONTEXT, rel=0.04)


def test_a_size_is_read_as_people_write_it():
    assert [target_size(size) for size in ("7b", " 1.50 B", "300m")] == ["7B", "1.5B", "300M"]
    for wrong in ("7", "0B", "big", "1e9", "99999T"):
        with pytest.raises(ValueError, match="such as 300M or 7B"):
            target_size(wrong)


def entrant(random, bits, cost):
    sizes = np.random.default_rng(0).integers(500, 5000, 60)
    rates = bits + random.normal(0, 0.003, (3, 1)) + random.normal(0, 0.02, 60)
    operations = cost * sizes * random.normal(1, 0.02, 60)
    return Entrant(np.stack([rates * sizes, np.tile(sizes, (3, 1))], -1), np.stack([operations, sizes], -1))


def test_the_gap_spans_all_that_may_last_of_a_lead_in_quality():
    random = np.random.default_rng(1)
    # 0.2 bits at a slope of 0.2 are an e-fold of text.
    gap = compute_gap(entrant(random, 2.2, 1.5), entrant(random, 2.0, 1), 0.2)
    assert gap.value == pytest.approx(math.log(1.5) + 0.5, abs=0.03) and gap.interval.p_value < 0.01
    assert gap.interval[:2] == pytest.approx((math.log(1.5) + 0.25, math.log(1.5) + 1), abs=0.1)
    # The cheaper one wins if little of the other's lead lasts, and loses if all does.
    gap = compute_gap(entrant(random, 2.2, 1), entrant(random, 2.0, 1.5), 0.2)
    assert gap.is_open and gap.interval.p_value == 1 and gap.interval.low < 0 < gap.interval.high


def test_equal_tokenizers_seldom_differ_in_compute():
    random = np.random.default_rng(2)
    gaps = [compute_gap(entrant(random, 2, 1), entrant(random, 2, 1), 0.2) for _ in range(300)]
    assert np.mean([gap.interval.p_value < 0.05 for gap in gaps]) <= 0.05


def test_the_slope_is_the_gain_for_an_e_fold_of_text():
    runs = [[(100, 2.3), (100 * math.e, 2.1)], [(10, 2.6), (10 * math.e**2, 2.0)], [(1, math.nan), (3, 2)]]
    assert slope_of(runs) == pytest.approx(0.25)
    assert slope_of([[(1, 2.0), (3, 2.1)]]) == slope_of([]) == MIN_SLOPE
