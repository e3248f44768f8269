import numpy as np
import pytest
from scipy import special, stats
from support.simulation import WORDS, example

from goodtok.artifacts.paper.correlations import Sample
from goodtok.artifacts.scores import Score, mean_margin, published_margin
from goodtok.stats.uncertainty import LEVEL, Noise, holm, looks, paired_noise
from goodtok.tasks import TASKS

ITEMS = 300
# Deviations on the probit scale: of an item, of an item under one model, and of a seed.
WORLDS = {"items only": (1, 0.5, 0), "both": (1, 0.5, 0.08), "seeds dominate": (1, 0.2, 0.3)}


def paired_difference(first, second):
    difference, noise = paired_noise(first, second, scale=100)
    return difference, noise and noise.interval(difference)


def simulate(random, world, skills, seeds=3):
    """Two models' right and wrong answers, and the true difference of their accuracies."""
    of_item, of_pair, of_seed = WORLDS[world]
    shared, runs = random.normal(0, of_item, ITEMS), []
    for skill in skills:
        ease = skill + shared + random.normal(0, of_pair, ITEMS) + random.normal(0, of_seed, (seeds, 1))
        right = ease + random.normal(0, 0.5, ease.shape) > 0
        runs.append(np.stack([right, np.ones_like(right)], axis=-1).astype(float))
    accuracy = 100 * special.ndtr(np.array(skills) / np.linalg.norm([*WORLDS[world], 0.5]))
    return runs, accuracy[0] - accuracy[1]


@pytest.mark.parametrize("world", WORLDS)
def test_the_interval_covers_the_truth_in_about_95_percent(world):
    random, covered = np.random.default_rng(0), []
    for _ in range(600):
        runs, truth = simulate(random, world, (1.0, 0.8))
        _, interval = paired_difference(*runs)
        covered.append(interval.low <= truth <= interval.high)
    print(world, np.mean(covered))
    assert 0.93 <= np.mean(covered) <= 0.99


def test_with_no_difference_few_families_of_tests_reject_any():
    random, rejected = np.random.default_rng(1), []
    for _ in range(200):
        family = [paired_difference(*simulate(random, world, (1, 1))[0])[1] for world in [*WORLDS] * 3]
        rejected.append(min(holm([interval.p_value for interval in family])) < 0.05)
    print(np.mean(rejected))
    assert np.mean(rejected) <= 0.06


def test_a_real_difference_is_found():
    runs, truth = simulate(np.random.default_rng(0), "both", (1.5, 0.5))
    difference, interval = paired_difference(*runs)
    assert difference == pytest.approx(100 * (runs[0][..., 0].mean() - runs[1][..., 0].mean()))
    assert 0 < interval.low < truth < interval.high and interval.p_value < 0.01


def test_too_little_data_gives_no_interval():
    (first, second), _ = simulate(np.random.default_rng(0), "both", (1, 1))
    perfect = np.ones_like(first)
    for runs in ((first[:1], second), (first[:, :29], second[:, :29]), (perfect, perfect)):
        assert paired_difference(*runs)[1] is None


def test_seeds_that_tie_by_chance_still_get_an_interval():
    def runs(right):
        hits = np.array([np.roll(np.arange(90) < right, 30 * seed) for seed in range(3)], dtype=float)
        return np.stack([hits, np.ones_like(hits)], axis=-1)

    difference, interval = paired_difference(runs(31), runs(30))
    assert difference > 0 and interval.low < 0 and interval.p_value > 0.05


@pytest.mark.parametrize("spread", [1, 5])
def test_seeds_alone_give_welchs_test_and_items_alone_the_paired_one(spread):
    random = np.random.default_rng(0)
    first, second = random.normal(2, 1, 4), random.normal(0, spread, 6)
    of_seeds = (np.stack(np.broadcast_arrays(one[:, None], np.ones(40)), -1) for one in (first, second))
    value, noise = paired_noise(*of_seeds)
    wanted = stats.ttest_ind(first, second, equal_var=False)
    assert noise.p_value(value) == pytest.approx(2 * stats.t.sf(abs(wanted.statistic), int(wanted.df)))

    first, second = random.normal(0, spread, (2, 40))
    value, noise = paired_noise(
        *(np.tile(np.stack([one, np.ones(40)], -1), (3, 1, 1)) for one in (first, second))
    )
    wanted = stats.ttest_rel(first, second)
    assert noise.interval(value) == pytest.approx((*wanted.confidence_interval(), wanted.pvalue))


def test_a_few_long_documents_count_as_few():
    sizes = np.array([100.0] * 4 + [1.0] * 36)
    runs = np.stack([np.random.default_rng(0).random((2, 3, 40)) * sizes, np.tile(sizes, (2, 3, 1))], -1)
    assert paired_noise(*runs)[1].effective_items == pytest.approx(436**2 / 40_036)


def test_the_seeds_that_it_asks_for_show_the_gap_in_most_studies():
    needed = Noise(0, 100, (1 / 3, 1 / 3), (3, 3)).seeds_needed(1.0, 0.05)
    assert needed in (25, 26)  # Cohen's table has 25, at an effect of 1, a level of 0.01 and a power of 0.8.
    first, second = np.random.default_rng(0).normal(0, 1, (2, needed, 2000))
    assert 0.75 < np.mean(stats.ttest_ind(first + 1, second).pvalue * looks(needed) < 0.05) < 0.87
    assert Noise(1, 100, (0.05, 0.05), (3, 3)).seeds_needed(1.0, 0.05) is None


# In bits: the deviation of each twin's seeds and of a document under one tokenizer. Then the documents, the
# deviation of their sizes' logarithms, and how often the advice on seeds is followed.
STUDIES = {
    "equal seed noise": ((0.02, 0.02), 0.01, 60, 0, 0),
    "one twin five times as noisy": ((0.01, 0.05), 0.01, 60, 0, 0),
    "30 documents of unequal size": ((0.002, 0.002), 0.05, 30, 1, 0),
    "seeds added as advised": ((0.015, 0.015), 0.01, 60, 0, 2),
}


def names_a_winner(random, of_seeds, of_document, documents, spread, follows_advice):
    sizes = random.lognormal(0, spread, documents)
    rates = random.normal(2, 0.3, documents) + random.normal(0, of_document, (2, documents))

    def runs(twin, seeds):
        own = (
            rates[twin]
            + random.normal(0, of_seeds[twin], (seeds, 1))
            + random.normal(0, 0.02, (seeds, documents))
        )
        return np.stack([own * sizes, np.tile(sizes, (seeds, 1))], -1)

    twins = [runs(twin, 3) for twin in (0, 1)]
    for look in range(1 + follows_advice):
        (value, noise), seeds = paired_noise(*twins), len(twins[0])
        if noise.margin(LEVEL / looks(seeds)) < abs(value):
            return True
        if look == follows_advice or (needed := noise.seeds_needed(0.02, LEVEL) or 0) <= seeds:
            return False
        twins = [np.concatenate([twins[twin], runs(twin, needed - seeds)]) for twin in (0, 1)]


@pytest.mark.parametrize("setting", STUDIES)
def test_equal_tokenizers_seldom_get_a_winner(setting):
    random = np.random.default_rng(0)
    share = np.mean([names_a_winner(random, *STUDIES[setting]) for _ in range(2000)])
    print(setting, share)
    assert 0.01 < share <= 0.065


@pytest.mark.parametrize("pretrainings", [1, 3])
def test_the_luck_of_pretraining_seldom_makes_a_winner(pretrainings):
    """It is as large as that of a fine-tuning seed, and both outweigh the items'."""
    random, named, unaware = np.random.default_rng(0), [], []
    for _ in range(2000):
        scores = random.normal(0, 1, (2, pretrainings, 1)) + random.normal(0, 1, (2, 3, 1))
        points = scores + random.normal(0, 1, (2, 1, 60))
        value, noise = paired_noise(*np.stack([points, np.ones_like(points)], -1))
        unaware.append(noise.margin() < abs(value))
        named.append((noise.with_one_pretraining() if pretrainings == 1 else noise).margin() < abs(value))
    print(pretrainings, np.mean(named), np.mean(unaware))
    assert 0.01 < np.mean(named) <= 0.055 and (pretrainings > 1 or np.mean(unaware) > 0.1)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([None, 0.3, 0.6]) == [None, pytest.approx(0.9), 1.0]


def test_margins_of_seeds():
    values = (80.0, 81.0, 83.0)
    dev = Score("tr", "mbert", "pos", "dev", "accuracy", 81.3, 3, None, values)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_margin([dev]) == pytest.approx((high - low) / 2)
    assert published_margin(dev._replace(split="test")) == pytest.approx((high - low) / 2 * 6**0.5)
    assert published_margin(dev._replace(by_seed=(80.0,) * 3)) is None
    assert mean_margin([dev, dev._replace(by_seed=(80.0,))]) is None


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_tallies_add_up_to_the_metric(task):
    random, gold, predicted = np.random.default_rng(0), [], []
    for number in range(40):
        for examples, skill in ((gold, 0.9), (predicted, 0.6)):
            fields = example(task.name, number, random.random(len(WORDS)) < skill)
            if task.name == "ner":
                fields["tags"] = random.choice(["O", "O", "B-PER", "I-PER", "S_LOC"], len(WORDS)).tolist()
            cut = {
                key: value[: 1 + number % 8] if isinstance(value, list) else value
                for key, value in fields.items()
            }
            examples.append(task.record(**cut))
    points, weight = np.sum(list(map(task.tally, gold, predicted)), axis=0)
    assert 0 < points < weight
    assert 100 * points / weight == pytest.approx(task.score(gold, predicted)[task.primary])


def test_correlations_resample_whole_languages():
    values = np.random.default_rng(0).integers(5, size=(6, 3, 2)).tolist()
    sample = Sample("fertility", "pos", values)
    assert sample.rho() == pytest.approx(stats.spearmanr(np.concatenate(values)).statistic)
    low, high = sample.interval()
    assert low < sample.rho() < high
    # Copies of a language's points are no new evidence.
    assert sample._replace(points=[points * 20 for points in values]).interval() == pytest.approx((low, high))
    assert sample._replace(points=values[:3]).interval() is None
    assert sample._replace(points=values[:2]).rho() is None
    assert sample._replace(points=[[(0, number)] for number in range(5)]).rho() is None
