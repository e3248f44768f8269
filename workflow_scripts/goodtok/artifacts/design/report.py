"""The page from which a lead decides: the choice and why, its savings, and every candidate."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goodtok import paths
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.design.outcome import DesignSpec, Outcome, describe
from goodtok.artifacts.design.parts import TOTAL, choice_sentences, rival_sentences, savings, source_table
from goodtok.artifacts.design.shipping import TOKENIZER
from goodtok.artifacts.render.cuts import samples_html
from goodtok.artifacts.render.markup import Entry, Row, Table
from goodtok.artifacts.render.pages import Bullets, Heading, OnlyHtml, Part, markdown_page, web_page_of
from goodtok.artifacts.render.tables import decimal, in_blocks, write_csv
from goodtok.artifacts.verdict.by_source import source_parts
from goodtok.artifacts.verdict.findings import source_findings
from goodtok.artifacts.verdict.page import VERDICT
from goodtok.evaluations.evaluation import listed
from goodtok.files import atomic_file, read_json
from goodtok.screening.candidates import Counted
from goodtok.screening.gates import LEFT_OUT
from goodtok.screening.patterns import NOTABLE_SAVING
from goodtok.tokenizer.fit import shortened

HEADER = (
    *("candidate", "round", "family", "entries", "source", "share", "bytes_per_token", "operations_per_byte"),
    *("bigram_bits_per_byte", "unused", "failed_gates", "finalist", "chosen", "best_rival", "saving"),
    *("saving_low", "saving_high", "pattern"),
)

Excerpts = dict[str, Any]


def write_report(spec: DesignSpec, stem: Path) -> None:
    outcome = Outcome(spec)
    # A pack holds no text.
    excerpts = read_json(file) if (file := outcome.folder / paths.EXCERPTS).exists() else {}
    parts, samples = list(_parts(outcome, excerpts.get("examples", {}))), _samples(outcome, excerpts)
    write_csv(Path(f"{stem}.csv"), HEADER, _csv_rows(outcome), spec.origin)
    pages = {
        ".md": markdown_page([*parts, *_written_cuts(samples), spec.credit()]),
        ".html": web_page_of(
            "A tokenizer for your text", [*parts, spec.credit()], samples_html(samples) if samples else ()
        ),
    }
    for suffix, text in pages.items():
        with atomic_file(Path(f"{stem}{suffix}")) as page:
            page.write(text)


def _parts(outcome: Outcome, examples: Excerpts) -> Iterator[Part]:
    from goodtok.artifacts.design.curve import curve_html

    yield " ".join([*choice_sentences(outcome), f"It is in the study's results/{TOKENIZER.path}."])
    yield " ".join(rival_sentences(outcome))
    if notes := [*outcome.screened.notes, *filter(None, [outcome.spec.notice])]:
        yield Bullets(notes)
    yield source_table(outcome)
    yield Heading("Cost against size")
    yield OnlyHtml(curve_html(outcome))
    caption = (
        f"For English alone, a {outcome.screened.target} model calls for about"
        f" {round(outcome.target.called_for, -2):,.0f} entries."
        " Cost is as above. Bigrams: the bits per byte with which a table of token pairs predicts the text."
        " Lower is better in both. Unused: the entries that the held-out text never needs."
    )
    finals = sorted(outcome.of_round("final"), key=lambda one: one.entries)
    yield _candidate_table(outcome, [finals, outcome.of_round("rival")], caption)
    yield from _trial(outcome)
    yield Heading("Patterns")
    patterns = outcome.of_round("pattern")
    caption = (
        "A pattern says where text is always cut. Each was tried as a BPE on a smaller sample, so these"
        f" figures compare only with each other. A change is kept if it saves {NOTABLE_SAVING:.2%} of the"
        f" cost. The candidates above all use this one: {outcome.screened.pattern}."
    )
    yield _candidate_table(outcome, [patterns], caption)
    yield Heading("Gates")
    yield from _gates(outcome, examples)


def _candidate_table(outcome: Outcome, groups: list[list[Counted]], caption: str) -> Table:
    bold, finalists = (outcome.chosen.label, outcome.screened.pattern), outcome.screened.finalists

    def row(number: int, one: Counted) -> Row:
        label = f"Rival {number}: {one.label}" if one.round == "rival" else one.label
        remarks = [f"finalist {finalists.index(one.label) + 1}"] if one.label in finalists else []
        remarks += [f"fails: {', '.join(one.faults)}"] if one.faults else []
        return [
            Entry(label, bold=one.label in bold),
            *(f"{one.entries:,}", decimal(1 / one.tokens_per_byte, 3), decimal(one.cost / 1e9, 3)),
            *(decimal(one.bigram_bits, 3), f"{one.unused:.0%}", "; ".join(remarks)),
        ]

    blocks = [[row(*own) for own in enumerate(group, 1)] for group in groups if group]
    columns = ["Entries", "Bytes per token", "Cost", "Bigrams", "Unused"]
    return Table(caption, ["Candidate"], columns, blocks, ("Remark",))


def _trial(outcome: Outcome) -> Iterator[Part]:
    if not outcome.final:
        return
    spec, row = outcome.spec, outcome.final.row
    names = [
        f"{label} is the {outcome.finalists[place - 1].label}"
        for label, place in spec.places.items()
        if label in row.labels
    ]
    yield Heading("The trial")
    yield (
        f"Small models were trained that differ only in their tokenizer. {listed(names)}. They are far"
        " smaller than your model, and results/verdict.html has their caveats."
    )
    yield Bullets([f"{' against '.join(one.row.labels)}: {one.sentence}" for one in outcome.findings])
    yield from source_parts(
        spec, row.contest, row.contest.paired_with(row.contenders[0]), source_findings(spec)
    )


def _gates(outcome: Outcome, examples: Excerpts) -> Iterator[Part]:
    def quoted(one: Counted, key: str) -> str:
        return ", ".join(repr(shortened(text)) for text in examples.get(one.label, {}).get(key, ()))

    rows = [
        [one.label, gate, sentence, quoted(one, gate)]
        for one in outcome.screened.candidates
        for gate, sentence in one.faults.items()
    ]
    yield (
        "Any text must come back from decoding. No entry may be unreachable, junk or memorised, or join a"
        " line break to punctuation, and few may be unused."
    )
    if rows:
        caption = "A candidate that fails a gate is not chosen, unless all fail."
        yield Table(caption, ["Candidate", "Gate", "Fault", "Such as"], [], in_blocks(rows))
    else:
        yield "Every candidate passes every gate."
    if count := outcome.chosen.left_out:
        such = f", such as {found}" if (found := quoted(outcome.chosen, LEFT_OUT)) else ""
        yield f"Of the entries that the choice learnt, it leaves out {count:,} as junk or memorised{such}."


def _samples(outcome: Outcome, excerpts: Excerpts) -> Excerpts:
    """The choice's come first."""
    samples = excerpts.get("samples", {})
    return dict(sorted(samples.items(), key=lambda own: own[0] != outcome.chosen.label))


def _written_cuts(samples: Excerpts) -> Iterator[Part]:
    if sentences := next(iter(samples.values()), None):
        yield Heading("Sample sentences")
        yield "A dot marks each place where the choice cuts."
        yield Bullets(["·".join(part["text"] for part in own["parts"]) for own in sentences])


def _csv_rows(outcome: Outcome) -> Iterator[list[object]]:
    saved, finalists = savings(outcome), outcome.screened.finalists
    for one in outcome.screened.candidates:
        is_chosen = one is outcome.chosen
        values = {TOTAL: (1.0, 1 / one.tokens_per_byte, one.cost, one.bigram_bits)} | {
            label: (source.share, own.bytes / own.tokens, outcome.cost_on(one, label), own.bigram_bits)
            for (label, source), own in zip(
                outcome.screened.sources.items(), one.sources.values(), strict=True
            )
        }
        for label, counts in values.items():
            saving = [saved[label][0].label, *saved[label][1]] if is_chosen and saved else [None] * 4
            yield [
                *(one.label, one.round, one.family, one.entries, "" if label == TOTAL else label, *counts),
                *(one.unused, "; ".join(one.faults)),
                finalists.index(one.label) + 1 if one.label in finalists else None,
                *("yes" if is_chosen else "", *saving, one.pattern),
            ]


ARTIFACTS = [Artifact("design", describe, write_report, ("measured",), ships=TOKENIZER, refers_to=VERDICT)]
