"""When two examples are copies: a model is given the same, whatever the spacing, case or Unicode form."""

import hashlib
import unicodedata

import regex

from goodtok.tasks.records import Example

UNSEEN = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}]+")


def copy_key(example: Example) -> bytes:
    """Copies share it, whatever their labels. A question counts together with its paragraph."""
    return text_key("".join(example.content))


def text_key(text: str) -> bytes:
    # By way of capitals, and without the dot, so that Turkish ı and İ meet their other case.
    plain = unicodedata.normalize("NFKD", text).upper().casefold().replace("i\u0307", "i")
    plain = unicodedata.normalize("NFKD", UNSEEN.sub("", plain))
    return hashlib.blake2b(plain.encode(errors="surrogatepass"), digest_size=16).digest()
