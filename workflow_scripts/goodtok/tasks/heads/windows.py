"""A question's sliding windows over its context, and the way back from logits to characters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from goodtok.config.recipes import Finetuning
from goodtok.tasks.heads.base import Item
from goodtok.tasks.records import Question
from goodtok.tasks.spans import answer_pieces, last_within
from goodtok.tokenizer.base import Tokenizer

TOP_POSITIONS = 20


@dataclass(kw_only=True)
class Window(Item):
    """[CLS] question [SEP] window [SEP]. The window starts at `second_segment`."""

    offsets: np.ndarray  # [window pieces, 2]: each piece's characters in the context
    may_start: np.ndarray  # [window pieces]: no other window gives this piece more context
    # The answer's first and last position: (0, 0) if it is not all here, None if not in the context at all.
    target: tuple[int, int] | None


class Candidate(NamedTuple):
    score: float
    start: int
    end: int


def question_windows(
    questions: Sequence[Question], tokenizer: Tokenizer, recipe: Finetuning
) -> Iterator[Window]:
    # Questions on one context follow one another.
    locate = lru_cache(maxsize=1)(tokenizer.encode_with_offsets)
    for question, asked in zip(questions, tokenizer.encode(q.question for q in questions), strict=True):
        pieces, offsets = locate(question.context)
        answer = answer_pieces(question.context, question.answers[0], offsets)
        asked = asked[: min(recipe.question_length, recipe.length // 2 + 1 - tokenizer.separators)]
        prefix = [tokenizer.cls, *asked, *[tokenizer.sep] * tokenizer.separators]
        room = recipe.length - len(prefix) - 1
        step = min(recipe.stride, room)
        bounds = [(s, min(s + room, len(pieces))) for s in range(0, max(len(pieces) - room, 0) + step, step)]
        owners = _best_windows(bounds)
        for number, (start, end) in enumerate(bounds):
            target = answer
            if answer:
                inside = start <= answer[0] and answer[1] < end
                shift = len(prefix) - start
                target = (answer[0] + shift, answer[1] + shift) if inside else (0, 0)
            yield Window(
                question,
                [[*prefix, *pieces[start:end], tokenizer.sep]],
                second_segment=len(prefix),
                offsets=offsets[start:end],
                may_start=owners[start:end] == number,
                target=target,
            )


def best_candidate(window: Window, logits: np.ndarray, max_pieces: int) -> Candidate | None:
    """`logits` is [positions, 2], for start and end."""
    assert window.second_segment is not None
    top = np.argsort(-logits, axis=0, kind="stable")[:TOP_POSITIONS] - window.second_segment
    starts, ends = ([p for p in column if 0 <= p < len(window.offsets)] for column in top.T.tolist())
    inside = logits[window.second_segment :]
    candidates = (
        Candidate(
            float(inside[first, 0] + inside[last, 1]),
            int(window.offsets[first, 0]),
            int(window.offsets[last, 1]),
        )
        for first in starts
        for last in ends
        if window.may_start[first] and 0 <= last - first < max_pieces
    )
    return max(candidates, key=lambda candidate: candidate.score, default=None)


def best_within(window: Window, logits: np.ndarray, characters: int) -> Candidate | None:
    """The best of all the window's spans that have no more characters.

    The shortcuts of `best_candidate` count pieces, so they would favour the tokenizer that makes fewer.
    """
    starts, ends = logits[window.second_segment :][: len(window.offsets)].T
    reach, best_end, best = last_within(window.offsets, characters), ends.max(initial=-np.inf), None
    for first in np.argsort(-starts, kind="stable").tolist():
        if best and starts[first] + best_end <= best.score:
            break
        if reach[first] >= first:
            last = first + int(ends[first : reach[first] + 1].argmax())
            score = float(starts[first] + ends[last])
            if not best or score > best.score:
                best = Candidate(score, int(window.offsets[first, 0]), int(window.offsets[last, 1]))
    return best


def _best_windows(bounds: list[tuple[int, int]]) -> np.ndarray:
    """For each piece, the first of the windows in which it has the most context on its shorter side."""
    best, owners = np.full(bounds[-1][1], -1.0), np.zeros(bounds[-1][1], int)
    for number, (start, end) in enumerate(bounds):
        left = np.arange(end - start)
        context = np.minimum(left, left[::-1]) + 0.01 * (end - start)
        owners[start:end][context > best[start:end]] = number
        best[start:end] = np.maximum(best[start:end], context)
    return owners
