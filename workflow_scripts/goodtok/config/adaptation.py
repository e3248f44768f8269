"""Which rows of a study are an adapted model and its control."""

from goodtok.config.base import Id, Settings


class Adaptation(Settings):
    # Both are rows of catalog.models with one `pair` and one `parent`, which is the original.
    model: Id
    # It keeps the original's tokenizer.
    control: Id
