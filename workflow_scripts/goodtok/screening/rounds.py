"""The search: a pattern on a small sample, then sizes and families on the whole, and then the finalists."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from goodtok import paths
from goodtok.config.design import FINALISTS, Design
from goodtok.config.target import Target
from goodtok.corpus.mixture import Mixture, repeats
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.progress import Progress
from goodtok.screening.candidates import SCREENING_FORMAT, Candidate, Round, Screened, Source, examine
from goodtok.screening.gates import LEFT_OUT, MAX_UNUSED, UNUSED, shown
from goodtok.screening.patterns import CHANGES, GPT2, NOTABLE_SAVING, Cuts
from goodtok.screening.sample import Sample
from goodtok.screening.sizes import rounded, sampled_bytes, sizes_for
from goodtok.screening.vocabularies import BPE, PARITY_BPE, UNIGRAM, Vocabulary, Words, train
from goodtok.stats.compute import DECISIVE_COST
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.samples import cuts, sample_sentences

log = logging.getLogger(__name__)

# The sample on which patterns are compared, its held-out text, and the bytes that it needs for an entry.
PATTERN_BYTES, PATTERN_HELDOUT_BYTES, PATTERN_BYTES_PER_ENTRY = 4_000_000, 2_000_000, 250
SHOWN_SOURCES = 12


class Screening:
    def __init__(self, mixture: Mixture, design: Design, target: str) -> None:
        """The design's `special` must be all of its special tokens."""
        self.design, self.target_name, self.target = design, target, Target.named(target)
        self.sizes, size = sizes_for(design, self.target), sampled_bytes(design, self.target)
        self.sample, self.notes = Sample.of(mixture, size), repeats(mixture.division, size)
        self.candidates = list[Candidate]()
        self._progress = Progress("candidate")
        if not any(self.sample.training.values()):
            raise InputError("no document is left to train on. Give more text, or more varied text")
        if not any("\n" in text for own in self.sample.training.values() for text in own):
            self.notes.append(
                "No document has a line break, so no entry joins several. In a plain file, each line is a"
                " document. For whole files as documents, give them the ending .md, or use JSON Lines."
            )

    def run(self, rivals: Mapping[str, Callable[[], CausalTokenizer]], output: Path) -> None:
        with self._progress:
            pattern = self._best_pattern().counted
            words = Words(self.sample.training, pattern.pattern)
            size = _ranked(self._of_all_sizes(words))[0].counted.entries
            for family in (PARITY_BPE, UNIGRAM) if len(words.counts) > 1 else (UNIGRAM,):
                self._of_another_family(family, words, size)
        finalists = self._finalists()
        for label, tokenizer in rivals.items():
            taken = {one.counted.label for one in self.candidates}
            own = f"{label} (rival)" if label in taken else label
            self.candidates.append(examine(tokenizer, self.sample, self.target, label=own, round="rival"))
        self._write(pattern.label, finalists, output)

    def _add(
        self, vocabulary: Vocabulary, size: int, sample: Sample, round: Round, **facts: Any
    ) -> Candidate:
        left_out = [text for smallest, text in vocabulary.left_out if smallest <= size]
        found = examine(
            partial(vocabulary.tokenizer, size),
            sample,
            self.target,
            round=round,
            left_out=len(left_out),
            **facts,
        )
        found.examples[LEFT_OUT] = shown(left_out)
        self.candidates.append(found)
        counted = found.counted
        log.info(
            "%s: %.4f bytes per token; %s",
            counted.label,
            1 / counted.tokens_per_byte,
            "; ".join(counted.faults.values()) or "passes",
        )
        self._progress.tick(1)
        return found

    def _best_pattern(self) -> Candidate:
        sample = self.sample.smaller(PATTERN_BYTES, PATTERN_HELDOUT_BYTES)
        supported = rounded(max(1, sum(sample.bytes.values()) / PATTERN_BYTES_PER_ENTRY))
        size = min(self.sizes[len(self.sizes) // 2], supported + len(self.design.special))

        def tried(label: str, pattern: str) -> Candidate:
            vocabulary = train(BPE, Words(sample.training, pattern), size, self.design.special)
            return self._add(vocabulary, size, sample, "pattern", label=label, family=BPE, pattern=pattern)

        def beats(one: Candidate, other: Candidate) -> bool:
            own, best = one.counted, other.counted
            return (bool(own.faults), own.cost) < (bool(best.faults), (1 - NOTABLE_SAVING) * best.cost)

        chosen = Cuts()
        best = tried(chosen.label, chosen.pattern)
        for change in CHANGES:
            changed = chosen._replace(**change)
            if beats(found := tried(changed.label, changed.pattern), best):
                best, chosen = found, changed
        given = {f"Your pattern {number}": own for number, own in enumerate(self.design.patterns, 1)}
        for label, pattern in ({"GPT-2's pattern": GPT2} | given).items():
            if beats(found := tried(label, pattern), best):
                best = found
        return best

    def _final(self, family: str, words: Words, vocabulary: Vocabulary, size: int) -> Candidate:
        label = f"{family} of {size:,}"
        return self._add(
            vocabulary, size, self.sample, "final", label=label, family=family, pattern=words.pattern
        )

    def _of_all_sizes(self, words: Words) -> list[Candidate]:
        """If the text is too small for them, smaller ones follow until there are finalists."""
        vocabulary = train(BPE, words, max(self.sizes), self.design.special)
        filled = [size for size in self.sizes if vocabulary.fixed < size <= vocabulary.size]
        found, size = [self._final(BPE, words, vocabulary, size) for size in filled], min(self.sizes)
        while not self.design.size and sum(UNUSED not in one.counted.faults for one in found) < FINALISTS:
            if (smaller := rounded(0.7 * size)) == size or smaller <= vocabulary.fixed:
                break
            if (size := smaller) <= vocabulary.size:
                found.append(self._final(BPE, words, vocabulary, size))
        if not found:
            raise InputError(
                f"the text is too small for {size:,} entries: it fills only {vocabulary.size:,}."
                f" Give more text{', or leave out the size' if self.design.size else ''}"
            )
        self._note_sizes(found, vocabulary.size)
        return found

    def _note_sizes(self, found: list[Candidate], filled: int) -> None:
        sparse = [one.counted for one in found if UNUSED in one.counted.faults]
        if smallest := min(sparse, key=lambda one: one.entries, default=None):
            self.notes.append(
                f"The text is too small for {smallest.entries:,} entries: its held-out part never uses"
                f" {smallest.unused:.1%} of them, and the gate allows {MAX_UNUSED:.0%}. More text would"
                f" support more. A {self.target_name} model calls for about"
                f" {round(self.target.called_for, -2):,.0f}."
            )
        elif unfilled := [size for size in self.sizes if size > filled]:
            self.notes.append(f"The text is too small for {unfilled[0]:,} entries: it fills only {filled:,}.")

    def _of_another_family(self, family: str, words: Words, size: int) -> None:
        try:
            vocabulary = train(family, words, size, self.design.special)
        except InputError:
            vocabulary = None
        if not vocabulary or vocabulary.fixed > size:
            self.notes.append(
                f"{family} is left out, since the text's characters need over {size:,} entries."
            )
        elif vocabulary.size < size:
            self.notes.append(f"{family} is left out, since it fills only {vocabulary.size:,} entries.")
        else:
            self._final(family, words, vocabulary, size)

    def _finalists(self) -> list[Candidate]:
        """The cheapest, and those with the best bigram tables that counts do not rule out."""
        first, *others = _ranked([one for one in self.candidates if one.counted.round == "final"])
        if faults := [text for gate, text in first.counted.faults.items() if gate != UNUSED]:
            raise InputError(f"no candidate passes the gates. Of {first.counted.label}, {faults[0]}")
        others = [one for one in others if one.counted.faults.keys() <= first.counted.faults.keys()] or [
            one for one in others if one.counted.faults.keys() <= {UNUSED}
        ][:1]
        others.sort(
            key=lambda one: (one.counted.cost > DECISIVE_COST * first.counted.cost, one.counted.bigram_bits)
        )
        return [first, *others, *[first] * FINALISTS][:FINALISTS]

    def _write(self, pattern: str, finalists: list[Candidate], output: Path) -> None:
        labels, sample = [one.counted.label for one in finalists], self.sample
        close = [
            one for one in self.candidates if one.counted.round == "rival" or one.counted.label in labels
        ]
        built = {one.counted.label: one.tokenizer() for one in close}
        for place, label in enumerate(labels, 1):
            built[label].save(output / paths.FINALIST.format(place=place))
        screened = Screened(
            target=self.target_name,
            sources={
                own.label: Source(share=own.share, sampled_bytes=sample.bytes[own.label])
                for own in sample.heldout
            },
            pattern=pattern,
            candidates=[one.counted for one in self.candidates],
            finalists=labels,
            notes=self.notes,
        ).model_dump(mode="json")
        for one, record in zip(self.candidates, screened["candidates"], strict=True):
            for own in () if one in close else record["sources"].values():
                del own["tallies"]
        write_json(output / paths.CANDIDATES, {"format": SCREENING_FORMAT, **screened})
        count = 1 if len(sample.heldout) > 2 else 2
        lines = [
            line
            for own in sample.heldout[:SHOWN_SOURCES]
            for line in sample_sentences(own.documents)[-count:]
        ]
        excerpts = {
            "examples": {one.counted.label: one.examples for one in self.candidates},
            "samples": {
                label: list(map(partial(cuts, one.as_written()), lines)) for label, one in built.items()
            },
        }
        write_json(output / paths.EXCERPTS, excerpts)


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    """Gates come first. Where the text is too small for all, the smallest is the least wrong."""

    def place(one: Candidate) -> tuple[bool, int, float]:
        faults = one.counted.faults
        return (
            bool(faults.keys() - {UNUSED}),
            one.counted.entries if UNUSED in faults else 0,
            one.counted.cost,
        )

    return sorted(candidates, key=place)
