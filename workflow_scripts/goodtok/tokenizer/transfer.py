"""Which entries of an old vocabulary each entry of a new one takes its embedding from."""

import regex

from goodtok.tokenizer.base import ABSENT, Surface, Tokenizer
from goodtok.tokenizer.causal import CausalTokenizer

# BERT makes a word of each of these. To other families they are usually pieces within a word.
ISOLATED = regex.compile(r"[[:punct:]\p{P}\p{Han}]")


def sources_of(new: Tokenizer, old: Tokenizer, average: bool) -> list[list[int]]:
    """An entry that both have, in any notation, is its own source. With `average`, the others have the
    pieces that `old` splits them into, as in Fast Vocabulary Transfer (Gee et al., 2022)."""
    old_surfaces, old_kinds = old.surfaces(), list(map(old.kind, old.entries))
    as_text, as_byte = (
        {surface: piece for piece, surface in enumerate(old_surfaces) if old_kinds[piece] == kind}
        for kind in ("text", "byte")
    )
    # Only where the same kind lacks some bytes does the other stand in.
    known = {"text": as_byte | as_text, "byte": as_text | as_byte, "special": as_text}
    roles = {own: piece for own, piece in zip(new.role_ids, old.role_ids, strict=False) if piece != ABSENT}
    surfaces, sources = new.surfaces(), []
    texts = [surface.text.decode(errors="ignore") for surface in surfaces]
    as_words = old.encode(texts) if average else [[]] * len(texts)
    for number, (entry, surface, text) in enumerate(zip(new.entries, surfaces, texts, strict=True)):
        kind, namesake = new.kind(entry), old.ids.get(entry, ABSENT)
        isolated = kind != "special" and new.isolates != old.isolates and ISOLATED.search(text)
        is_same = namesake != ABSENT and old_kinds[namesake] == kind
        if is_same and not isolated and (kind == "special" or old_surfaces[namesake] == surface):
            pieces = [namesake]
        elif number in roles:
            pieces = [roles[number]]
        else:
            forms = [surface._replace(starts_word=usual) for usual in (old.isolates, not old.isolates)]
            pieces = [
                known[kind][form] for form in (forms if isolated else [surface]) if form in known[kind]
            ][:1]
        if average and not pieces:
            inner = [] if surface.starts_word or isolated else _split_within_word(surface.text, known["text"])
            pieces = inner or [piece for piece in as_words[number] if piece != old.unknown]
        sources.append(pieces)
    return sources


def parts_of_added(new: CausalTokenizer, old: CausalTokenizer) -> dict[int, list[int]]:
    """What each entry of an extension takes the place of, in the order of their ids, which are `new`'s."""
    merged = {new.merged(*pair): pair for pair in new.merges}
    parts = {}
    for number, entry in enumerate(new.entries):
        if entry not in old.ids and new.kind(entry) == "text":
            names = merged.get(entry) or [
                old.entries[n] for n in old.encode_continued([new.decode([number])])[0]
            ]
            parts[number] = [new.ids[name] for name in names]
    return parts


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
