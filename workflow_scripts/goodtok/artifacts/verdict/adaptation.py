"""The verdict on an adapted model, beside its original and a control that kept the tokenizer."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from goodtok.artifacts.render.markup import Row, Table
from goodtok.artifacts.render.pages import Bullets, Heading, Part
from goodtok.artifacts.render.tables import GAP, PENDING, decimal, in_blocks, span
from goodtok.artifacts.verdict.comparisons import Difference, measured
from goodtok.artifacts.verdict.contenders import Contender, Contest
from goodtok.artifacts.verdict.findings import Finding, stated
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.evaluations.evaluation import ItemSet, Result, listed
from goodtok.files import check_format
from goodtok.training.prompts import ANSWER_TOKENS, GENERATION_FORMAT

SHOWN_CHARACTERS = 300
CAPTION = (
    "All on held-out text. Fewer bits per byte are better. The change is since the original, on the same"
    " text, and so has a narrower interval than either score. Speed: the measured tokens a second of greedy"
    " generation, one text at a time{}, times the characters that a token of this source has."
)


class Trio:
    def __init__(self, spec: VerdictSpec, finding: Finding) -> None:
        self.spec, self.finding, self.contest = spec, finding, finding.row.contest
        by_role = {one.role: one for one in finding.row.contenders}
        self.control, self.adapted = by_role["control"], by_role["adapted"]
        original = self.contest.start_of(self.adapted)
        assert original
        self.original, self.models = original, (original, self.control, self.adapted)
        own, *others = self.contest.item_sets()
        self.sets = [*(self.contest.source_sets() or [own]), *others]
        rows = [
            Difference(self.contest, items, (one, original)) for items in self.sets for one in self.models[1:]
        ]
        self.changes = {(row.items, row.contenders[0].role): row for row in measured(spec, rows)}

    def name(self, items: ItemSet) -> str:
        return items.source or self.spec.languages[items.name]

    def result(self, items: ItemSet, one: Contender) -> Result | None:
        return self.contest.evaluation.result(self.spec, items, one)

    def generation(self, one: Contender) -> Any:
        if record := self.spec.read(one.generation_file):
            check_format(record.get("format"), GENERATION_FORMAT, Path(one.generation_file))
        return record

    def headline(self) -> str:
        winner, row = self.finding.winner, self.finding.row
        if row.value is None or row.losses:
            return ""
        if winner == self.control.label:
            return "Keeping the tokenizer is better at this budget."
        worse = [self.name(items) for items in self.sets if self._got_worse(items)]
        but = f", but it made the model worse on {listed(worse)}" if worse else ""
        if winner:
            return f"Adapting is better than keeping the tokenizer at this budget{but}."
        return f"Adapting is not shown to predict better or worse than keeping the tokenizer{but}."

    def _got_worse(self, items: ItemSet) -> bool:
        row = self.changes[items, "adapted"]
        return row.is_significant and (row.value or 0) > 0

    def gains(self) -> Iterator[str]:
        """What the adapted model does to each source."""
        for items in self.sets:
            before, after = (self.result(items, one) for one in (self.original, self.adapted))
            if before and after:
                tokens = after.records[0]["tokens"] / before.records[0]["tokens"]
                bits = after.value / before.value - 1
                yield (
                    f"{self.name(items)}: it needs {tokens:.1%} of the original's tokens, and"
                    f" {abs(bits):.1%} {'more' if bits > 0 else 'fewer'} bits per byte."
                )

    def table(self, remark: str) -> Table:
        rows = [self._row(items, one) for items in self.sets for one in self.models]
        devices = dict.fromkeys(record["device"] for one in self.models if (record := self.generation(one)))
        caption = CAPTION.format(f" on {listed(list(devices))}" if devices else "")
        columns = ["Tokens", "Bits per byte", "95% interval", "Change", "Its interval", "Characters a second"]
        return Table(f"{caption} {remark}", ["Source", "Model"], columns, in_blocks(rows))

    def _row(self, items: ItemSet, one: Contender) -> Row:
        if not (result := self.result(items, one)):
            return [self.name(items), one.label, GAP, PENDING, *[GAP] * 4]
        change, speed = self.changes.get((items, one.role)), GAP
        if items.name == items.language and (record := self.generation(one)):
            counts = record["sources"].get(items.source) or next(iter(record["sources"].values()))
            speed = f"{record['tokens_per_second'] * counts['characters'] / counts['tokens']:,.0f}"
        return [
            *(self.name(items), one.label, f"{result.records[0]['tokens']:,}"),
            *(decimal(result.value, 3), span(result.as_if_repeated().interval, 3)),
            f"{'+' * (change.value > 0)}{decimal(change.value, 3)}"
            if change and change.value is not None
            else GAP,
            *(span(change.interval if change else None, 3), speed),
        ]

    def answers(self) -> Iterator[Part]:
        found = [
            (one, answer) for one in self.models for answer in (self.generation(one) or {}).get("answers", ())
        ]
        prompts = list(dict.fromkeys(answer["prompt"] for _, answer in found))
        rows = [
            [answer["prompt"], one.label, "yes" if answer["stopped"] else "no", _shortened(answer["answer"])]
            for one, answer in sorted(found, key=lambda own: prompts.index(own[1]["prompt"]))
        ]
        if rows:
            yield Heading("In a chat")
            caption = (
                f"Greedy answers. One that does not stop was cut off after {ANSWER_TOKENS} tokens at most."
            )
            yield Table(caption, ["Prompt", "Model", "Stops", "Answer"], [], in_blocks(rows))

    def parts(self, remark: str) -> Iterator[Part]:
        yield stated(self.finding._replace(sentence=f"{self.headline()} {self.finding.sentence}".strip()), "")
        if gains := list(self.gains()):
            yield f"{self.adapted.label}, against {self.original.label}:"
            yield Bullets(gains)
        if self.spec.notice:
            yield self.spec.notice
        yield self.table(remark)
        yield from self.answers()


def trios(spec: VerdictSpec, contest: Contest, found: Sequence[Finding]) -> list[Trio]:
    """One for each variation of the adapted model."""
    return [
        Trio(spec, finding)
        for finding in found
        if finding.row.contest is contest
        and finding.row.items.name == contest.language
        and {one.role for one in finding.row.contenders} == {"control", "adapted"}
    ]


def _shortened(answer: str) -> str:
    text = " ".join(answer.split())
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"
