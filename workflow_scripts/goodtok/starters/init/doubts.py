"""Why a text and a treebank may give no answer, and what would help."""

from collections.abc import Iterator

from goodtok.starters.init.survey import Text, Treebank
from goodtok.stats.uncertainty import MIN_ITEMS
from goodtok.tasks import TASKS
from goodtok.tokenizer.fit import WORD_OR_SIGN

ENOUGH_BYTES = 1_000_000
# Of the treebank's words, a text in its language has over half, and one in another language under a quarter.
MIN_SHARED_WORDS = 0.3
# With fewer, chance alone moves a difference by about two points.
MIN_TEST_WORDS = 2000
MIN_TRAIN_WORDS = 5000
MAX_LOOKUP = 97


def doubts(text: Text, treebank: Treebank) -> Iterator[str]:
    if text.size < ENOUGH_BYTES:
        yield (
            f"The text has {text.size:,} bytes, from which pretraining learns next to nothing. Give at least"
            f" {ENOUGH_BYTES // 10**6} MB, and 20 MB if you can."
        )
    elif (share := _shared_words(text, treebank)) < MIN_SHARED_WORDS:
        yield (
            f"Only {share:.0%} of the treebank's words occur in a sample of the text. Give a text in the"
            " treebank's language, script and spelling, and check --encoding and --field."
        )
    sentences, words = len(treebank.splits["test"]), len(treebank.words("test"))
    if sentences < MIN_ITEMS or words < MIN_TEST_WORDS:
        yield (
            f"The test split has {words:,} words in {sentences:,} sentences. An interval needs {MIN_ITEMS}"
            f" sentences, and a gap of two points needs {MIN_TEST_WORDS:,} words to show. Give a larger"
            " treebank, or a folder with a larger test file."
        )
    if (words := len(treebank.words("train"))) < MIN_TRAIN_WORDS:
        yield (
            f"The train split has {words:,} words, from which a small model hardly learns to tag. Give at"
            f" least {MIN_TRAIN_WORDS:,}."
        )
    if (score := _lookup_on_dev(treebank)) > MAX_LOOKUP:
        yield (
            f"Looking each word up in train tags {score:.1f}% of dev rightly, which leaves a tokenizer little"
            " to gain. Give a treebank with more varied words."
        )


def _shared_words(text: Text, treebank: Treebank) -> float:
    known = set(WORD_OR_SIGN.findall(" ".join(text.sample).casefold()))
    words = WORD_OR_SIGN.findall(" ".join(treebank.words("train")).casefold())
    found = [word in known for word in words if word[0].isalpha()]
    return sum(found) / max(1, len(found))


def _lookup_on_dev(treebank: Treebank) -> float:
    task, train, dev = TASKS["pos"], treebank.splits["train"], treebank.splits["dev"]
    assert task.lookup
    return task.score(dev, task.lookup(train, dev))[task.primary]
