"""The families of tokenizers that can be trained. The same corpus always gives the same tokenizer."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.causal import END_OF_TEXT, CausalTokenizer
from goodtok.tokenizer.counting import Corpus, alphabet_of
from goodtok.tokenizer.forms import MASKED, Form
from goodtok.tokenizer.learning import learn, learn_unigram, spaced_words, written_words
from goodtok.tokenizer.pipeline import BYTE_OF, METASPACE, ROLES, Pipeline, Spec
from goodtok.tokenizer.wordpiece import CONTINUATION, SPECIAL_TOKENS, WordPiece, bert_pipeline

log = logging.getLogger(__name__)

# GPT-2's cuts, except that combining marks and joiners belong to their word. As letters and signs part,
# no text is taken for an entry such as <0x41> or <unk>.
WHOLE_WORDS = (
    r"'(?:[stmd]|re|ve|ll)| ?[\p{L}\p{M}\x{200c}\x{200d}]+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
)
MASKED_TOKENS = [names[0] for names in ROLES.values()]
UNKNOWN = ROLES["unk_token"][0]
FALLBACK_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]

Trainer = Callable[[Corpus, TokenizerTraining], Tokenizer]
# It takes the arguments of _bpe, and gives the model of a tokenizer.json.
Learner = Callable[..., Spec]


class Family(NamedTuple):
    train_masked: Trainer
    # It adds nothing to a text and changes nothing in it, so decoding gives the text back.
    train_lossless: Trainer | None
    # What a family without such a trainer loses.
    loses: str = ""


class Loss(NamedTuple):
    # As a config has it.
    setting: str
    explanation: str


def train_tokenizer(corpus: Corpus, training: TokenizerTraining, form: Form = MASKED) -> Tokenizer:
    if form.is_lossless and (loss := loss_of(training)):
        raise InputError(f"a causal model's tokenizer must give its text back, and {loss.explanation}")
    family = FAMILIES[training.family]
    train = family.train_lossless if form.is_lossless else family.train_masked
    assert train
    tokenizer = train(corpus, training)
    if len(tokenizer) < training.size:
        log.warning("the corpus fills only %d of the %d entries asked for", len(tokenizer), training.size)
    return tokenizer


def loss_of(training: TokenizerTraining) -> Loss | None:
    """Why no tokenizer with these settings can give its text back, if that is so."""
    if training.lowercase:
        return Loss("lowercase", "lowercase loses the capitals; set lowercase to false")
    if FAMILIES[training.family].train_lossless:
        return None
    *others, last = (name for name, family in FAMILIES.items() if family.train_lossless)
    fault = f"{training.family} loses {FAMILIES[training.family].loses}"
    return Loss(f"family: {training.family}", f"{fault}; set family to {', '.join(others)} or {last}")


def _wordpiece(corpus: Corpus, training: TokenizerTraining) -> Tokenizer:
    options = {"do_lower_case": training.lowercase}
    counts, alphabet = spaced_words(corpus, bert_pipeline(models.WordPiece(), options), training)
    # The trainer breaks ties by id, and would number the ## characters in hash order. So we number them.
    inner = {character for word in counts for character in word[1:]}
    fixed = [*SPECIAL_TOKENS, *alphabet, *(CONTINUATION + character for character in sorted(inner))]
    _require_room(training.size, fixed)
    ids = learn(models.WordPiece(), trainers.WordPieceTrainer, counts, training.size, fixed)["vocab"]
    return WordPiece(sorted(ids, key=ids.__getitem__), options)


def _masked_bytes(corpus: Corpus, training: TokenizerTraining) -> Tokenizer:
    pipeline = _byte_pipeline(training, leading_space=True)
    pipeline.normalizer = normalizers.Sequence(_casing(training))
    return _masked(pipeline, _byte_bpe(corpus, pipeline, training, MASKED_TOKENS))


def _lossless_bytes(corpus: Corpus, training: TokenizerTraining) -> Tokenizer:
    pipeline = _byte_pipeline(training, leading_space=False)
    return _lossless(pipeline, _byte_bpe(corpus, pipeline, training, [END_OF_TEXT]))


def _masked_characters(learner: Learner, corpus: Corpus, training: TokenizerTraining) -> Tokenizer:
    splitter = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    pipeline = _pipeline(splitter, decoders.Metaspace())
    pipeline.normalizer = normalizers.Sequence([normalizers.NFKC(), *_casing(training)])
    counts, alphabet = spaced_words(corpus, pipeline, training)
    return _masked(pipeline, learner(counts, training.size, MASKED_TOKENS, alphabet))


def _lossless_characters(learner: Learner, corpus: Corpus, training: TokenizerTraining) -> Tokenizer:
    """It spells the characters that it lacks in bytes. A space is written as itself."""
    pipeline = character_pipeline(WHOLE_WORDS)
    counts, alphabet = known_stretches(written_words(corpus, pipeline, training.max_words), training.coverage)
    return _lossless(pipeline, learner(counts, training.size, [END_OF_TEXT], alphabet, FALLBACK_BYTES))


def _bpe(
    counts: Counter[str], size: int, special: list[str], alphabet: list[str], fallback: Sequence[str] = ()
) -> Spec:
    _require_room(size, fixed := [*special, *fallback, *alphabet])
    model = models.BPE(unk_token=UNKNOWN if UNKNOWN in special else None, byte_fallback=bool(fallback))
    return learn(model, trainers.BpeTrainer, counts, size, fixed)


def unigram_model(
    counts: Counter[str], size: int, special: list[str], alphabet: list[str], fallback: Sequence[str] = ()
) -> Spec:
    # The library's Unigram needs an unknown token, even where it never gives one.
    special = special if UNKNOWN in special else [*special, UNKNOWN]
    _require_room(size, [*special, *fallback, *alphabet])
    model = learn_unigram(counts, size - len(fallback), special, UNKNOWN, alphabet)
    model["vocab"][len(special) : len(special)] = [[entry, 0.0] for entry in fallback]
    return model | {"byte_fallback": bool(fallback)}


FAMILIES = {
    "wordpiece": Family(_wordpiece, None, loses="the spacing"),
    "byte-bpe": Family(_masked_bytes, _lossless_bytes),
    "bpe": Family(partial(_masked_characters, _bpe), partial(_lossless_characters, _bpe)),
    "unigram": Family(
        partial(_masked_characters, unigram_model), partial(_lossless_characters, unigram_model)
    ),
}


def _byte_bpe(
    corpus: Corpus, pipeline: tokenizers.Tokenizer, training: TokenizerTraining, special: list[str]
) -> Spec:
    if (fixed := len(special) + len(BYTE_OF)) > training.size:
        raise InputError(
            f"size {training.size} is too small: the bytes and special tokens alone need {fixed}"
        )
    return _bpe(written_words(corpus, pipeline, training.max_words), training.size, special, sorted(BYTE_OF))


def _require_room(size: int, fixed: list[str]) -> None:
    if len(fixed) > size:
        raise InputError(
            f"size {size} is too small: the corpus's characters alone need {len(fixed)}; raise size, or lower"
            " coverage"
        )


def _masked(pipeline: tokenizers.Tokenizer, model: Spec) -> Tokenizer:
    trained = Pipeline(json.loads(pipeline.to_str()) | {"model": model}, {})
    return trained.with_entries(trained.entries)  # This registers the special tokens.


def _lossless(pipeline: tokenizers.Tokenizer, model: Spec) -> Tokenizer:
    trained = tokenizers.Tokenizer.from_str(json.dumps(json.loads(pipeline.to_str()) | {"model": model}))
    trained.add_special_tokens([END_OF_TEXT])
    return CausalTokenizer.of(Pipeline(json.loads(trained.to_str()), {}), {})


def known_stretches(words: Counter[str], coverage: float) -> tuple[Counter[str], list[str]]:
    """And their alphabet. No entry holds a character that falls back to bytes, so a word ends there."""
    # In an entry, ▁ would be read as a space.
    alphabet = alphabet_of(words, coverage) - {METASPACE} | {" "}
    counts = Counter(dict.fromkeys(sorted(alphabet), 1))
    for word, count in words.items():
        for is_known, stretch in groupby(word, alphabet.__contains__):
            if is_known:
                counts["".join(stretch)] += count
    return counts, sorted(alphabet)


def _pipeline(splitter: pre_tokenizers.PreTokenizer, decoder: Any) -> tokenizers.Tokenizer:
    pipeline = tokenizers.Tokenizer(models.BPE())
    pipeline.pre_tokenizer, pipeline.decoder = splitter, decoder
    return pipeline


def _byte_pipeline(training: TokenizerTraining, leading_space: bool) -> tokenizers.Tokenizer:
    if training.cut_at_marks:
        return _pipeline(pre_tokenizers.ByteLevel(add_prefix_space=leading_space), decoders.ByteLevel())
    first = [pre_tokenizers.Metaspace(replacement=" ", split=False)] if leading_space else []
    return byte_pipeline(WHOLE_WORDS, *first)


def byte_pipeline(pattern: str, *first: pre_tokenizers.PreTokenizer) -> tokenizers.Tokenizer:
    steps = [*first, _splitter(pattern), pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)]
    return _pipeline(pre_tokenizers.Sequence(steps), decoders.ByteLevel())


def character_pipeline(pattern: str) -> tokenizers.Tokenizer:
    return _pipeline(_splitter(pattern), decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()]))


def _splitter(pattern: str) -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")


def _casing(training: TokenizerTraining) -> list[normalizers.Normalizer]:
    return [normalizers.Lowercase()] if training.lowercase else []
