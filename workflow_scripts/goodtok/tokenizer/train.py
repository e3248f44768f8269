"""Train a tokenizer of one of four families. The same corpus always gives the same one."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.causal import END_OF_TEXT, CausalTokenizer
from goodtok.tokenizer.counting import (
    Corpus,
    alphabet_of,
    in_parts,
    most_frequent,
    partial_counts,
    written_counts,
)
from goodtok.tokenizer.learning import learn, learn_unigram
from goodtok.tokenizer.pipeline import BYTE_OF, METASPACE, ROLES, Pipeline
from goodtok.tokenizer.wordpiece import CONTINUATION, SPECIAL_TOKENS, WordPiece, bert_pipeline

log = logging.getLogger(__name__)

# BERT turns a longer word into [UNK].
MAX_WORD_CHARACTERS = 100
# GPT-2's cuts, except that combining marks and joiners belong to their word. As letters and signs part,
# no text is taken for an entry such as <0x41> or <unk>.
WHOLE_WORDS = (
    r"'(?:[stmd]|re|ve|ll)| ?[\p{L}\p{M}\x{200c}\x{200d}]+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
)
MASKED_TOKENS = [names[0] for names in ROLES.values()]
UNKNOWN = ROLES["unk_token"][0]
FALLBACK_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
FEWER_WORDS = "training on the corpus's %s most frequent words, as max_words says"
NO_TEXT = "the corpus holds no text to train a tokenizer on"


def train_tokenizer(corpus: Corpus, training: TokenizerTraining, causal: bool = False) -> Tokenizer:
    if causal:
        tokenizer: Tokenizer = _train_causal(corpus, training)
    elif training.family == "wordpiece":
        tokenizer = train_wordpiece(corpus, training)
    else:
        tokenizer = _train_masked(corpus, training)
    if len(tokenizer) < training.size:
        log.warning("the corpus fills only %d of the %d entries asked for", len(tokenizer), training.size)
    return tokenizer


def train_wordpiece(corpus: Corpus, training: TokenizerTraining) -> Tokenizer:
    options = {"do_lower_case": training.lowercase}
    counts, alphabet = _spaced_words(corpus, bert_pipeline(models.WordPiece(), options), training)
    # The trainer breaks ties by id, and would number the ## characters in hash order. So we number them.
    inner = {character for word in counts for character in word[1:]}
    fixed = [*SPECIAL_TOKENS, *alphabet, *(CONTINUATION + character for character in sorted(inner))]
    _require_room(training, len(fixed))
    ids = learn(models.WordPiece(), trainers.WordPieceTrainer, counts, training.size, fixed)["vocab"]
    return WordPiece(sorted(ids, key=ids.__getitem__), options)


def _train_masked(corpus: Corpus, training: TokenizerTraining) -> Tokenizer:
    pipeline = tokenizers.Tokenizer(models.BPE())
    steps = [normalizers.Lowercase()] if training.lowercase else []
    if training.family == "byte-bpe":
        pipeline.normalizer = normalizers.Sequence(steps)
        pipeline.pre_tokenizer = _byte_splitter(training, leading_space=True)
        pipeline.decoder = decoders.ByteLevel()
        counts, alphabet = _written_words(corpus, pipeline, training.max_words), sorted(BYTE_OF)
    else:
        pipeline.normalizer = normalizers.Sequence([normalizers.NFKC(), *steps])
        pipeline.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
        pipeline.decoder = decoders.Metaspace()
        counts, alphabet = _spaced_words(corpus, pipeline, training)
    fixed = [*MASKED_TOKENS, *alphabet]
    _require_room(training, len(fixed))
    if training.family == "unigram":
        model = learn_unigram(counts, training.size, MASKED_TOKENS, UNKNOWN, alphabet)
    else:
        model = learn(models.BPE(unk_token=UNKNOWN), trainers.BpeTrainer, counts, training.size, fixed)
    trained = Pipeline(json.loads(pipeline.to_str()) | {"model": model}, {})
    return trained.with_entries(trained.entries)  # This registers the special tokens.


def _train_causal(corpus: Corpus, training: TokenizerTraining) -> CausalTokenizer:
    """It adds nothing to a text and changes nothing in it, so decoding gives the text back."""
    _refuse_lossy(training)
    pipeline = tokenizers.Tokenizer(models.BPE())
    if training.family == "byte-bpe":
        _require_room(training, len(fixed := [END_OF_TEXT, *sorted(BYTE_OF)]))
        pipeline.pre_tokenizer = _byte_splitter(training, leading_space=False)
        pipeline.decoder = decoders.ByteLevel()
        counts = _written_words(corpus, pipeline, training.max_words)
        model = learn(models.BPE(), trainers.BpeTrainer, counts, training.size, fixed)
    else:
        pipeline.pre_tokenizer = _word_splitter()
        pipeline.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
        model = _learn_with_fallback(_written_words(corpus, pipeline, training.max_words), training)
    trained = tokenizers.Tokenizer.from_str(json.dumps(json.loads(pipeline.to_str()) | {"model": model}))
    trained.add_special_tokens([END_OF_TEXT])
    return CausalTokenizer.of(Pipeline(json.loads(trained.to_str()), {}), {})


def _refuse_lossy(training: TokenizerTraining) -> None:
    reason = "a causal model's tokenizer must give its text back"
    if training.family == "wordpiece":
        raise InputError(f"{reason}, and wordpiece loses the spacing; set family to byte-bpe, bpe or unigram")
    if training.lowercase:
        raise InputError(f"{reason}, and lowercase loses the capitals; set lowercase to false")


def _learn_with_fallback(words: Counter[str], training: TokenizerTraining) -> dict[str, Any]:
    """A model of characters, which spells those that it lacks in bytes. A space is written as itself."""
    # In an entry, ▁ would be read as a space.
    alphabet = sorted(alphabet_of(words, training.coverage) - {METASPACE} | {" "})
    counts = _known_stretches(words, set(alphabet))
    # The library's Unigram needs an unknown token, even where it never gives one.
    special = [END_OF_TEXT, UNKNOWN] if training.family == "unigram" else [END_OF_TEXT]
    _require_room(training, len(fixed := [*special, *FALLBACK_BYTES, *alphabet]))
    if training.family == "bpe":
        return learn(models.BPE(byte_fallback=True), trainers.BpeTrainer, counts, training.size, fixed)
    model = learn_unigram(counts, training.size - len(FALLBACK_BYTES), special, UNKNOWN, alphabet)
    model["vocab"][len(special) : len(special)] = [[entry, 0.0] for entry in FALLBACK_BYTES]
    return model | {"byte_fallback": True}


def _known_stretches(words: Counter[str], alphabet: set[str]) -> Counter[str]:
    """No entry holds a character that falls back to bytes, so a word ends there."""
    counts = Counter(dict.fromkeys(sorted(alphabet), 1))
    for word, count in words.items():
        for is_known, stretch in groupby(word, alphabet.__contains__):
            if is_known:
                counts["".join(stretch)] += count
    return counts


def _word_splitter() -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(tokenizers.Regex(WHOLE_WORDS), "isolated")


def _byte_splitter(training: TokenizerTraining, leading_space: bool) -> pre_tokenizers.PreTokenizer:
    if training.cut_at_marks:
        return pre_tokenizers.ByteLevel(add_prefix_space=leading_space)
    first = [pre_tokenizers.Metaspace(replacement=" ", split=False)] if leading_space else []
    return pre_tokenizers.Sequence(
        [*first, _word_splitter(), pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)]
    )


def _require_room(training: TokenizerTraining, fixed: int) -> None:
    if fixed <= training.size:
        return
    fault = f"size {training.size} is too small"
    if training.family == "byte-bpe":
        raise InputError(f"{fault}: the bytes and special tokens alone need {fixed}")
    raise InputError(f"{fault}: the corpus's characters alone need {fixed}; raise size, or lower coverage")


def _spaced_words(
    corpus: Corpus, pipeline: tokenizers.Tokenizer, training: TokenizerTraining
) -> tuple[Counter[str], list[str]]:
    """The words of a pipeline that drops whitespace, as it hands them to its model, and their alphabet."""
    counts, limit = Counter[str](), training.max_words
    for spaced in partial_counts(corpus, limit // 2):
        if len(counts) > 1.5 * limit:
            counts = Counter(dict(counts.most_common(limit + 1)))
        for word, count in _pre_tokens(pipeline, spaced):
            if len(word) <= MAX_WORD_CHARACTERS:
                counts[word] += count
    if len(counts) > limit:
        log.warning(FEWER_WORDS, f"{limit:,}")
        counts = Counter(dict(counts.most_common(limit)))
    alphabet = alphabet_of(counts, training.coverage)
    counts = Counter({word: count for word, count in counts.items() if alphabet.issuperset(word)})
    if not counts:
        raise InputError(NO_TEXT)
    return counts, sorted(alphabet)


def _written_words(corpus: Corpus, pipeline: tokenizers.Tokenizer, limit: int) -> Counter[str]:
    """The words of a pipeline that keeps whitespace, whose runs count as words too."""
    counts, is_whole = Counter[str](), True
    for written in written_counts(corpus, limit // 2):
        for word, count in _pre_tokens(pipeline, written):
            for part in in_parts(word):
                counts[part] += count
        found, counts = len(counts), most_frequent(counts, limit)
        is_whole &= len(counts) == found
    if not counts:
        raise InputError(NO_TEXT)
    if not is_whole:
        log.warning(FEWER_WORDS, f"{len(counts):,}")
    return counts


def _pre_tokens(pipeline: tokenizers.Tokenizer, texts: Counter[str]) -> Iterator[tuple[str, int]]:
    normalizer, splitter = pipeline.normalizer, pipeline.pre_tokenizer
    for text, count in texts.items():
        for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text) if normalizer else text):
            yield word, count
