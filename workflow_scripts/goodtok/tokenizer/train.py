"""Train a tokenizer of one of four families. The same corpus always gives the same one."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.counting import alphabet_of, partial_counts
from goodtok.tokenizer.pipeline import BYTE_OF, ROLES, Pipeline
from goodtok.tokenizer.wordpiece import CONTINUATION, SPECIAL_TOKENS, WordPiece, bert_pipeline

log = logging.getLogger(__name__)

# BERT turns a longer word into [UNK].
MAX_WORD_CHARACTERS = 100
# In Thai, a pre-token is a whole phrase, of three bytes to a character.
MAX_PHRASE_BYTES = 1000
# GPT-2's cuts, except that combining marks and joiners belong to their word.
WHOLE_WORDS = (
    r"'(?:[stmd]|re|ve|ll)| ?[\p{L}\p{M}\x{200c}\x{200d}]+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
)
WORDS_PER_TEXT = 1000
PIPELINE_TOKENS = [names[0] for names in ROLES.values()]
UNKNOWN = ROLES["unk_token"][0]
# The Unigram trainer sums in hash order, so the last digits of its scores differ from run to run.
SCORE_DIGITS = 4
# Characters that it has pruned come back this far apart above the lowest score, also in hash order.
SCORE_STEP = 1e-4


def train_tokenizer(corpus: Iterable[Path], training: TokenizerTraining) -> Tokenizer:
    tokenizer = (train_wordpiece if training.family == "wordpiece" else _train_pipeline)(corpus, training)
    if len(tokenizer) < training.size:
        log.warning("the corpus fills only %d of the %d entries asked for", len(tokenizer), training.size)
    return tokenizer


def train_wordpiece(corpus: Iterable[Path], training: TokenizerTraining) -> Tokenizer:
    options = {"do_lower_case": training.lowercase}
    counts, alphabet = _training_words(corpus, bert_pipeline(models.WordPiece(), options), training)
    # The trainer breaks ties by id, and would number the ## characters in hash order. So we number them.
    inner = {character for word in counts for character in word[1:]}
    fixed = [*SPECIAL_TOKENS, *alphabet, *(CONTINUATION + character for character in sorted(inner))]
    ids = learn(models.WordPiece(), trainers.WordPieceTrainer, counts, training.size, fixed)["vocab"]
    return WordPiece(sorted(ids, key=ids.__getitem__), options)


def _train_pipeline(corpus: Iterable[Path], training: TokenizerTraining) -> Tokenizer:
    pipeline = tokenizers.Tokenizer(models.BPE())
    steps = [normalizers.Lowercase()] * training.lowercase
    if training.family == "byte-bpe":
        pipeline.normalizer = normalizers.Sequence(steps)
        pipeline.pre_tokenizer, pipeline.decoder = _byte_splitter(training), decoders.ByteLevel()
    else:
        pipeline.normalizer = normalizers.Sequence([normalizers.NFKC(), *steps])
        pipeline.decoder = decoders.Metaspace()
        pipeline.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
    counts, alphabet = _training_words(corpus, pipeline, training)
    fixed = [*PIPELINE_TOKENS, *alphabet]
    if training.family == "unigram":
        model = _learn_unigram(counts, training.size, fixed)
    else:
        model = learn(models.BPE(unk_token=UNKNOWN), trainers.BpeTrainer, counts, training.size, fixed)
    trained = Pipeline(json.loads(pipeline.to_str()) | {"model": model}, {})
    return trained.with_entries(trained.entries)  # This registers the special tokens.


def _byte_splitter(training: TokenizerTraining) -> pre_tokenizers.PreTokenizer:
    if training.cut_at_marks:
        return pre_tokenizers.ByteLevel()
    leading_space = pre_tokenizers.Metaspace(replacement=" ", split=False)
    return pre_tokenizers.Sequence(
        [
            leading_space,
            pre_tokenizers.Split(tokenizers.Regex(WHOLE_WORDS), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )


def learn(
    model: Any, trainer: Any, counts: Counter[str], size: int, fixed: list[str], **options: Any
) -> dict[str, Any]:
    if len(fixed) > size:
        raise InputError(f"size {size} is too small: the corpus's characters alone need {len(fixed)}")
    pipeline = tokenizers.Tokenizer(model)
    pipeline.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    options = {"special_tokens": fixed} | options
    pipeline.train_from_iterator(_repeated(counts), trainer(vocab_size=size, show_progress=False, **options))
    return json.loads(pipeline.to_str())["model"]


def _learn_unigram(counts: Counter[str], size: int, fixed: list[str]) -> dict[str, Any]:
    options = {"special_tokens": PIPELINE_TOKENS, "unk_token": UNKNOWN}
    model = learn(models.Unigram(), trainers.UnigramTrainer, counts, size, fixed, **options)
    special, learnt = model["vocab"][: len(PIPELINE_TOKENS)], model["vocab"][len(PIPELINE_TOKENS) :]
    lowest = min(score for _, score in learnt)
    revived = {
        piece for piece, score in learnt if len(piece) == 1 and score < lowest + SCORE_STEP * len(fixed)
    }
    rounded = [[piece, round(lowest if piece in revived else score, SCORE_DIGITS)] for piece, score in learnt]
    return model | {"vocab": special + sorted(rounded, key=lambda row: (-row[1], row[0]))}


def _training_words(
    corpus: Iterable[Path], pipeline: tokenizers.Tokenizer, training: TokenizerTraining
) -> tuple[Counter[str], list[str]]:
    """Words as the pipeline hands them to its model, and their alphabet."""
    longest = MAX_PHRASE_BYTES if training.keeps_marks else MAX_WORD_CHARACTERS
    counts = _count_words(corpus, pipeline, training.max_words, longest)
    alphabet = set(BYTE_OF) if training.family == "byte-bpe" else alphabet_of(counts, training.coverage)
    counts = Counter({word: count for word, count in counts.items() if alphabet.issuperset(word)})
    if not counts:
        raise InputError("the corpus holds no text to train a tokenizer on")
    return counts, sorted(alphabet)


def _count_words(
    corpus: Iterable[Path], pipeline: tokenizers.Tokenizer, limit: int, longest: int
) -> Counter[str]:
    """Past `limit` distinct words, the rarest go."""
    counts: Counter[str] = Counter()
    for spaced in partial_counts(corpus, limit // 2):
        if len(counts) > 1.5 * limit:
            counts = Counter(dict(counts.most_common(limit + 1)))
        for text, count in spaced.items():
            for word, _ in pipeline.pre_tokenizer.pre_tokenize_str(pipeline.normalizer.normalize_str(text)):
                if len(word) <= longest:
                    counts[word] += count
    if len(counts) <= limit:
        return counts
    log.warning("training on the corpus's %s most frequent words, as max_words says", f"{limit:,}")
    return Counter(dict(counts.most_common(limit)))


def _repeated(counts: Counter[str]) -> Iterator[str]:
    """The trainer takes text, not counts."""
    for word, count in counts.items():
        for done in range(0, count, WORDS_PER_TEXT):
            yield f"{word} " * min(WORDS_PER_TEXT, count - done)
