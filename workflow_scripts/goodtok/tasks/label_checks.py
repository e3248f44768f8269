"""Labels that would make a score meaningless, found before any training."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from goodtok.errors import InputError, first_of
from goodtok.tasks.records import Example, LabelledText

NAMES_SHOWN = 8
# What spreadsheets and scripts write where a label is missing.
NO_LABEL = re.compile(r"#?n/?a|nan|null|none|unknown|unlabell?ed|label|#.+[!?]|[?_-]+")
# A class that has this share of the second largest class's examples, or less, looks like a slip.
RARE = 0.02


def compare_labels(splits: dict[str, list[Example]], origin: object) -> Iterator[str]:
    """A remark for each split with labels that train lacks. One that shares none is refused."""
    known = _count(splits["train"])
    for name, examples in splits.items():
        found = _count(examples)
        if found and not found.keys() & known.keys():
            raise InputError(
                f"{origin}: {name} shares no label with train, so its score would mean nothing. train has"
                f" {_listed(known) or 'none'}; {name} has {_listed(found)}. If they are the same classes, say"
                " so under `labels` in the dataset's config"
            )
        if unseen := Counter({label: count for label, count in found.items() if label not in known}):
            yield f"{name} has labels that train lacks, which no model can get right: {_listed(unseen)}."


def stray_classes(examples: Iterable[Example]) -> Iterator[str]:
    counts = _count(example for example in examples if isinstance(example, LabelledText))
    sizes = [count for _, count in counts.most_common(2)]
    usual: dict[str, str] = {}
    for label, _ in counts.most_common():
        usual.setdefault(_letters(label), label)
    stray = {
        label: count
        for label, count in counts.items()
        if NO_LABEL.fullmatch(label) or usual[_letters(label)] != label or count <= RARE * sizes[-1]
    }
    if stray:
        yield (
            f"These classes may be slips: {_listed(Counter(stray))}. Each counts as a class of its own,"
            " unless the dataset's `labels` or `drop` says otherwise."
        )


def _letters(label: str) -> str:
    """Signs and points belong to a number."""
    return re.sub(r"[\W_]", "", label) if any(map(str.isalpha, label)) else label


def _count(examples: Iterable[Example]) -> Counter[str]:
    return Counter(label for example in examples for label in example.classes)


def _listed(counts: Counter[str]) -> str:
    return first_of([f"{label!r} ({count:,})" for label, count in counts.most_common()], NAMES_SHOWN)
