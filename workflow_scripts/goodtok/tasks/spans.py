"""Where a question's answers lie among the pieces of its paragraph."""

from collections.abc import Iterator

import numpy as np

from goodtok.tasks.records import Answer, Question


def answer_pieces(context: str, answer: Answer, offsets: np.ndarray) -> tuple[int, int] | None:
    """Its first and last piece. Its offset may be off within the words that it touches."""
    start, text = answer.start, answer.text
    if not context.startswith(text, start):
        left = context.rfind(" ", 0, start) + 1
        right = f"{context} ".find(" ", start + len(text) - 1)
        start = context.find(text.strip(), left, right if right >= 0 else None)
        text = text.strip()
    touched = np.flatnonzero((offsets[:, 1] > start) & (offsets[:, 0] < start + len(text)))
    return (int(touched[0]), int(touched[-1])) if start >= 0 and text and len(touched) else None


def last_within(offsets: np.ndarray, characters: int) -> np.ndarray:
    """For each piece, the last on which an answer of so many characters may end. It is earlier if none is."""
    return np.searchsorted(np.maximum.accumulate(offsets[:, 1]), offsets[:, 0] + characters, "right") - 1


def nearest_answers(question: Question, offsets: np.ndarray, reach: np.ndarray) -> Iterator[Answer]:
    """Of the spans that a model may give, those that cover a gold answer, or as much of it as they can.

    `reach` has, for each piece, the last piece of the longest answer that may start there.
    """
    for answer in question.answers:
        pieces = answer_pieces(question.context, answer, offsets)
        if pieces is None:  # Its offset is wrong, but a model could still find its text.
            moved = Answer(text=answer.text, start=max(0, question.context.find(answer.text)))
            pieces = answer_pieces(question.context, moved, offsets)
        if pieces:
            first, last = pieces
            for begin in range(first, last + 1):
                if reach[begin] >= begin:
                    start, end = offsets[begin, 0], offsets[min(last, reach[begin]), 1]
                    yield Answer(text=question.context[start:end], start=int(start))
                if reach[begin] >= last:
                    break
