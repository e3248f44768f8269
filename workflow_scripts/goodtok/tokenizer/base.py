"""What tokenizers of all families share, on the tokenizers library alone: transformers takes seconds."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from functools import cached_property
from itertools import chain, count, groupby, islice, repeat
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import tokenizers

from goodtok.config.catalog import COVERAGE
from goodtok.parallel import shards
from goodtok.tokenizer.counting import Corpus, partial_counts

WORD_END = "\0"
WORDS_PER_TEXT = 100
GROUPED_CHARACTERS = 100_000
# Forgetting words bounds the memory. It costs only tokenizing them again.
MAX_REMEMBERED_WORDS = 2_000_000
# The id of a special token that a tokenizer does not have.
ABSENT = -1
WAITING_BATCHES = 8
# A fallback byte stands in for part of an unknown character, so it is not the entry with the same bytes.
Kind = Literal["text", "byte", "special"]


def joined(words: Sequence[str], separator: str) -> list[str]:
    """Many words in each text: a text for each would cost more than the tokenizing."""
    return [separator.join(words[n : n + WORDS_PER_TEXT]) for n in range(0, len(words), WORDS_PER_TEXT)]


class Surface(NamedTuple):
    """What an entry stands for, whatever its family's notation. A piece may hold part of a character."""

    text: bytes
    starts_word: bool


class Tokenizer(ABC):
    """A special token's name in a text is plain text. A text is split as if a space came before it."""

    # Between the two texts of a pair.
    separators = 1
    # What a text needs before it, to be split as in the middle of a line.
    lead = ""
    # Whether punctuation marks are words of their own, as for BERT.
    isolates = True
    # How it finds its pieces, by the tokenizers library's name.
    algorithm: str
    # What marks a piece inside a word, and one at its end.
    prefix = suffix = ""
    byte_level = False
    # The share of a corpus's characters that must stay known when it is cut down to a size.
    coverage = COVERAGE
    # Whether its model is scored on the bytes of a text, so that it must lose none.
    is_exact = False

    _pipeline: tokenizers.Tokenizer

    def __init__(self, entries: Sequence[str], special: Iterable[str]) -> None:
        self.entries = list(entries)
        self.ids = dict(zip(entries, count()))
        # By its place in this list, a token has its counterpart in any other tokenizer.
        self.role_ids = [self.ids.get(token, ABSENT) for token in special]
        self.pad, self.unknown, self.cls, self.sep, self.mask = self.role_ids
        self.special_ids = list(self.role_ids)

    def __len__(self) -> int:
        return len(self.entries)

    @abstractmethod
    def surface(self, entry: str) -> Surface: ...

    @abstractmethod
    def with_entries(self, entries: Sequence[str]) -> "Tokenizer":
        """The same way of splitting, with these entries in this order."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """In the form that transformers' AutoTokenizer loads."""

    def surfaces(self) -> list[Surface]:
        return list(map(self.surface, self.entries))

    def kind(self, entry: str) -> Kind:
        return "special" if self.ids[entry] in self.role_ids else "text"

    def with_special_tokens(self) -> "Tokenizer":
        """With those that its model needs."""
        return self

    def with_appended(self, entries: Sequence[str]) -> "Tokenizer":
        return self.with_entries([*self.entries, *entries])

    def as_written(self) -> "Tokenizer":
        """A copy that puts nothing before a text, as its own library does."""
        return self._without_lead if self.lead else self

    @cached_property
    def _without_lead(self) -> "Tokenizer":
        bare = copy(self)
        bare.lead, bare.spelling = "", self.spelling
        return bare

    def as_its_model_reads(self) -> "Tokenizer":
        return self

    @cached_property
    def marking_gaps(self) -> "Tokenizer":
        """Itself or, if it drops characters that it lacks, a copy that gives the unknown token for them."""
        return self

    def normalised(self, text: str) -> str:
        return self._pipeline.normalizer.normalize_str(text) if self._pipeline.normalizer else text

    def pre_tokens(self, text: str) -> list[str]:
        """The stretches into which the text is cut before the vocabulary has a say."""
        text, splitter = self.normalised(text), self._pipeline.pre_tokenizer
        return [part for part, _ in splitter.pre_tokenize_str(text)] if splitter else [text]

    def can_produce(self, entry: str) -> bool:
        """Whether the entry lies within one pre-token, by itself or after a letter or a digit."""
        surface = self.surface(entry)
        text = surface.text.decode(errors="replace")
        words = [text] if surface.starts_word else [before + text for before in "a1"]
        return bool(text) and any(self.pre_tokens(word) == [word] for word in words)

    @cached_property
    def spelling(self) -> list[bytes]:
        """What decoding gives for each id."""
        spelt = [b" " + text if starts_word else text for text, starts_word in self.surfaces()]
        return ["\ufffd".encode() if n == self.unknown else text for n, text in enumerate(spelt)]

    def needed_for(self, entry: str) -> Iterable[str]:
        """The entries without which this one could not be reached, and itself."""
        return [entry]

    def byte_entries(self) -> list[str]:
        """Those that stand in for unknown characters."""
        return []

    def reserved_ids(self) -> list[int]:
        """Those that pruning keeps, whatever the corpus."""
        return self.special_ids

    def irreplaceable_entries(self) -> list[str]:
        """Characters that pruning keeps, where it must lose no text."""
        return []

    def word_starts(self, pieces: np.ndarray) -> np.ndarray:
        return self._starts_word[pieces]

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        """The pieces of each text, without special tokens around them. A text may give none."""
        led = [text and self.lead + text for text in texts]
        return [encoding.ids for encoding in self._pipeline.encode_batch_fast(led, add_special_tokens=False)]

    def encode_corpus(self, texts: Iterable[str]) -> list[list[int]]:
        """As the texts stand in token shards."""
        return self.encode(texts)

    def emitted_pieces(self, corpus: Corpus) -> Iterator[int]:
        """In the order of their first appearance. They may repeat."""
        # The library cuts one batch while the next is read.
        with ThreadPoolExecutor(1) as pool:
            waiting = deque[Future[list[list[int]]]]()
            for words in self._new_words(corpus):
                waiting.append(pool.submit(self.encode, joined(words, " ")))
                while waiting and (waiting[0].done() or len(waiting) > WAITING_BATCHES):
                    yield from dict.fromkeys(chain.from_iterable(waiting.popleft().result()))
            for batch in waiting:
                yield from dict.fromkeys(chain.from_iterable(batch.result()))

    def _new_words(self, corpus: Corpus) -> Iterator[list[str]]:
        """No piece crosses a space, so a word that was seen before can add nothing."""
        seen: dict[str, None] = {}
        for lines in corpus:
            if len(seen) > MAX_REMEMBERED_WORDS:
                seen.clear()
            before = len(seen)
            seen.update(zip(" ".join(lines).split(" "), repeat(None)))
            yield list(islice(reversed(seen), len(seen) - before))[::-1]

    def piece_counts(self, corpus: Corpus) -> np.ndarray:
        counts = np.zeros(len(self))
        for spaced in partial_counts(corpus, MAX_REMEMBERED_WORDS // 4):
            pieces, sizes = self.encode_words(list(spaced))
            counts += np.bincount(pieces, np.repeat(list(spaced.values()), sizes), len(self))
        return counts

    def encode_grouped(self, texts: Sequence[str]) -> Iterator[list[list[int]]]:
        """For each text, the pieces of each of its pre-tokens."""
        for batch in shards(texts, len, GROUPED_CHARACTERS):
            led = [text and self.lead + text for text in batch]
            for encoding in self._pipeline.encode_batch(led, add_special_tokens=False):
                groups = groupby(zip(encoding.word_ids, encoding.ids, strict=True), key=lambda pair: pair[0])
                yield [[piece for _, piece in group] for _, group in groups]

    def encode_with_offsets(self, text: str) -> tuple[list[int], np.ndarray]:
        """The pieces, and the start and end of each in the text, without the space before it: [pieces, 2]."""
        led = text and self.lead + text
        encoding = self._pipeline.encode(led, add_special_tokens=False)
        offsets = [(end - len(led[start:end].lstrip()), end) for start, end in encoding.offsets]
        return encoding.ids, (np.array(offsets, np.int32).reshape(-1, 2) - len(self.lead)).clip(0)

    def encode_words(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The pieces of all words end to end, and how many each has."""
        return self._encode_closed(self._word_pipeline, words)

    def count_pre_tokens(self, words: Sequence[str]) -> np.ndarray:
        """Those of each word. A model that knows nothing gives one piece for each."""
        pipeline = self._with_model(tokenizers.models.WordLevel({"?": 0}, unk_token="?"), [])
        return self._encode_closed(pipeline, words)[1]

    def _encode_closed(
        self, pipeline: tokenizers.Tokenizer, words: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        lead = self.lead
        if lead or WORD_END in "".join(words):
            words = [word and lead + word.replace(WORD_END, "") for word in words]
        closed = [text + WORD_END for text in joined(words, WORD_END)]
        encodings = pipeline.encode_batch_fast(closed, add_special_tokens=False)
        ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), int)
        ends = ids == pipeline.token_to_id(WORD_END)
        return ids[~ends], np.diff(np.flatnonzero(ends), prepend=-1) - 1

    def encode_distinct(self, words: Iterable[str]) -> dict[str, list[int]]:
        """Words repeat, so each is tokenized only once."""
        distinct = list(dict.fromkeys(words))
        return dict(zip(distinct, self.encode(distinct), strict=True))

    @cached_property
    def _starts_word(self) -> np.ndarray:
        return np.array([surface.starts_word for surface in self.surfaces()])

    @cached_property
    def _word_pipeline(self) -> tokenizers.Tokenizer:
        """It shares the model, which takes a second to copy."""
        added = [token for _, token in sorted(self._pipeline.get_added_tokens_decoder().items())]
        return self._with_model(self._pipeline.model, added)

    def _with_model(self, model: tokenizers.models.Model, added: list[Any]) -> tokenizers.Tokenizer:
        pipeline = tokenizers.Tokenizer(model)
        pipeline.normalizer, pipeline.pre_tokenizer = self._pipeline.normalizer, self._pipeline.pre_tokenizer
        pipeline.add_tokens([*added, tokenizers.AddedToken(WORD_END, normalized=False)])
        return pipeline
