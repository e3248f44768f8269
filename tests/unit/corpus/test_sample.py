"""A masked model's sample of a large text."""

import random

import pytest
from support import goodtok, study, write

from goodtok.study import setups
from goodtok.study.jobs import Jobs
from goodtok.study.stages import SEGMENTATION


def test_it_has_about_its_size_and_comes_from_all_over_the_text(tmp_path):
    draw = random.Random(0)
    lines = [f"{number} {draw.randbytes(45).hex()}" for number in range(5000)]
    paragraphs = write(tmp_path / "paragraphs.txt", "\n\n".join(lines))
    options = ["--heldout-bytes", 5000, "--sample-bytes", 100_000]
    goodtok("segment", paragraphs, *options, "--output", tmp_path)
    heldout, train = ((tmp_path / f"{split}.txt").read_text() for split in ("heldout", "train"))
    assert (len(heldout), len(train)) == pytest.approx((5000, 95_000), rel=0.1)
    kept = train.strip().split("\n\n")
    assert set(kept) < set(lines) and int(kept[-1].split()[0]) > 4900


@pytest.mark.parametrize(("entry", "is_sampled"), [({}, False), ({"as_in_paper": False}, True)])
def test_the_papers_study_takes_none_and_elsewhere_it_makes_a_model_stale(entry, is_sampled):
    def seen(**corpus):
        grid = study(catalog={"languages": {"tr": entry}, "corpora": {"trwiki": corpus}})
        return Jobs(grid).of(SEGMENTATION, "tr").settings, setups.of_encoder(grid, "tr", "monomodel-monotok")

    assert [whole != part for whole, part in zip(seen(), seen(sample_bytes=10**6), strict=True)] == [
        is_sampled
    ] * 2
