"""Which entries of an old vocabulary each entry of a new one takes its embedding from."""

import regex

from goodtok.tokenizer.base import ABSENT, Surface, Tokenizer

# BERT makes a word of each of these. To other families they are usually pieces within a word.
ISOLATED = regex.compile(r"[[:punct:]\p{P}\p{Han}]")


def sources_of(new: Tokenizer, old: Tokenizer, average: bool) -> list[list[int]]:
    """An entry that both have, in any notation, is its own source. With `average`, the others have the
    pieces that `old` splits them into, as in Fast Vocabulary Transfer (Gee et al., 2022)."""
    known = {surface: piece for piece, surface in enumerate(old.surfaces()) if piece not in old.special_ids}
    surfaces, sources = new.surfaces(), []
    texts = [surface.text.decode(errors="ignore") for surface in surfaces]
    for surface, text, as_word in zip(surfaces, texts, old.encode(texts), strict=True):
        isolated = new.isolates != old.isolates and ISOLATED.search(text)
        forms = [surface._replace(starts_word=usual) for usual in (old.isolates, not old.isolates)]
        pieces = [known[form] for form in (forms if isolated else [surface]) if form in known][:1]
        if average and not pieces:
            inner = [] if surface.starts_word or isolated else _split_within_word(surface.text, known)
            pieces = inner or [piece for piece in as_word if piece != old.unknown]
        sources.append(pieces)
    for entry, piece in zip(new.special_ids, old.special_ids, strict=True):
        if ABSENT not in (entry, piece):
            sources[entry] = [piece]
    return sources


def _split_within_word(text: bytes, known: dict[Surface, int]) -> list[int]:
    """By longest match, since a tokenizer would take the text for the start of a word."""
    pieces = []
    while text:
        end = next((n for n in range(len(text), 0, -1) if Surface(text[:n], False) in known), None)
        if end is None:
            return []
        pieces.append(known[Surface(text[:end], False)])
        text = text[end:]
    return pieces
