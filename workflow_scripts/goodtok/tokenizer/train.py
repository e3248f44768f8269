"""Train a WordPiece vocabulary. The same corpus always gives the same one."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import tokenizers
from tokenizers.pre_tokenizers import WhitespaceSplit
from tokenizers.trainers import WordPieceTrainer

from goodtok.corpus.articles import line_batches
from goodtok.errors import InputError
from goodtok.study.catalog import TokenizerTraining
from goodtok.tokenizer.wordpiece import CONTINUATION, SPECIAL_TOKENS, WordPiece, bert_pipeline

log = logging.getLogger(__name__)

# BERT turns a longer word into [UNK].
MAX_WORD_CHARACTERS = 100
WORDS_PER_TEXT = 1000


def train_wordpiece(corpus: Iterable[Path], training: TokenizerTraining) -> WordPiece:
    options = {"do_lower_case": training.lowercase}
    counts = _count_words(corpus, options, training.max_words)
    alphabet = _alphabet(counts, training.coverage)
    counts = Counter({word: count for word, count in counts.items() if alphabet.issuperset(word)})
    if not counts:
        raise InputError("the corpus holds no text to train a tokenizer on")
    # The trainer breaks ties by id, and would number the ## characters in hash order. So we number them.
    inner = {character for word in counts for character in word[1:]}
    fixed = [*SPECIAL_TOKENS, *sorted(alphabet), *(CONTINUATION + character for character in sorted(inner))]
    if len(fixed) > training.size:
        raise InputError(
            f"size {training.size} is too small: the corpus's characters alone need {len(fixed)}"
        )
    pipeline = tokenizers.Tokenizer(tokenizers.models.WordPiece())
    pipeline.pre_tokenizer = WhitespaceSplit()
    trainer = WordPieceTrainer(vocab_size=training.size, special_tokens=fixed, show_progress=False)
    pipeline.train_from_iterator(_repeated(counts), trainer)
    ids = pipeline.get_vocab()
    if len(ids) < training.size:
        log.warning("the corpus fills only %d of the %d entries asked for", len(ids), training.size)
    return WordPiece(sorted(ids, key=ids.__getitem__), options)


def _count_words(corpus: Iterable[Path], options: dict[str, bool], limit: int) -> Counter[str]:
    """Words as BERT sees them: normalised, and with punctuation split off. Past `limit`, the rarest go."""
    pipeline = bert_pipeline(tokenizers.models.WordPiece(), options)
    counts: Counter[str] = Counter()
    for spaced in _partial_counts(corpus, limit // 2):
        if len(counts) > 1.5 * limit:
            counts = Counter(dict(counts.most_common(limit + 1)))
        for text, count in spaced.items():
            for word, _ in pipeline.pre_tokenizer.pre_tokenize_str(pipeline.normalizer.normalize_str(text)):
                if len(word) <= MAX_WORD_CHARACTERS:
                    counts[word] += count
    if len(counts) <= limit:
        return counts
    log.warning("training on the corpus's %s most frequent words, as max_words says", f"{limit:,}")
    return Counter(dict(counts.most_common(limit)))


def _partial_counts(corpus: Iterable[Path], size: int) -> Iterator[Counter[str]]:
    """What stands between spaces, in one stretch of the corpus after another."""
    spaced: Counter[str] = Counter()
    for lines in line_batches(corpus):
        spaced.update(" ".join(lines).split(" "))
        if len(spaced) > size:
            yield spaced
            spaced.clear()
    yield spaced


def _alphabet(words: Counter[str], coverage: float) -> set[str]:
    """The most frequent characters that together make up `coverage` of the text."""
    characters: Counter[str] = Counter()
    for word, count in words.items():
        for character in word:
            characters[character] += count
    alphabet, missing = set(), coverage * characters.total()
    for character, count in characters.most_common():
        if missing <= 0:
            break
        alphabet.add(character)
        missing -= count
    return alphabet


def _repeated(counts: Counter[str]) -> Iterator[str]:
    """The trainer takes text, not counts."""
    for word, count in counts.items():
        for done in range(0, count, WORDS_PER_TEXT):
            yield f"{word} " * min(WORDS_PER_TEXT, count - done)
