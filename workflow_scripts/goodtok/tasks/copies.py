"""When two examples are copies: a model is given the same, whatever the spacing, case or Unicode form."""

import hashlib
import unicodedata
from functools import lru_cache

import regex

from goodtok.tasks.records import Example, Sentence

INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")


def copy_key(example: Example) -> bytes:
    """Copies share it, whatever their labels. A question counts together with its paragraph."""
    texts = ["".join(example.words)] if isinstance(example, Sentence) else example.content
    return b"".join(map(text_key, texts))


@lru_cache(maxsize=2)  # Questions on one paragraph follow one another.
def text_key(text: str) -> bytes:
    # By way of capitals, and without the dot, so that Turkish ı and İ meet their other case.
    plain = unicodedata.normalize("NFKD", text).upper().casefold().replace("i\u0307", "i")
    plain = unicodedata.normalize("NFKD", INVISIBLE.sub("", "".join(plain.split())))
    return hashlib.blake2b(plain.encode(errors="surrogatepass"), digest_size=16).digest()
