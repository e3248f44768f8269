"""Which entries of an old vocabulary each entry of a new one takes its embedding from."""

from goodtok.tokenizer.base import Surface, Tokenizer


def sources_of(new: Tokenizer, old: Tokenizer, average: bool) -> list[list[int]]:
    """An entry that both have, in any notation, is its own source. With `average`, the others have the
    pieces that `old` splits them into, as in Fast Vocabulary Transfer (Gee et al., 2022)."""
    known = {surface: piece for piece, surface in enumerate(old.surfaces()) if piece not in old.special_ids}
    surfaces = new.surfaces()
    sources = [[known[surface]] if surface in known else [] for surface in surfaces]
    if average:
        words = old.encode(surface.text.decode(errors="ignore") for surface in surfaces)
        for entry, (text, starts_word) in enumerate(surfaces):
            inner = [] if starts_word or sources[entry] else _split_within_word(text, known)
            sources[entry] = (
                sources[entry] or inner or [piece for piece in words[entry] if piece != old.unknown]
            )
    for entry, piece in zip(new.special_ids, old.special_ids, strict=True):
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
