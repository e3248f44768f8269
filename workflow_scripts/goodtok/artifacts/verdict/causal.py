"""What the verdict says of causal twins beside their comparisons: tokens, forgetting, and caveats."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from goodtok.artifacts.causal import NEARLY_EQUAL, Bits, CausalModel, amount_of
from goodtok.artifacts.extra.bits import Row
from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.verdict.caveats import AMPLE_TOKENS, Caveat
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.config.recipes import Equal
from goodtok.corpus.documents import MAX_PASSES
from goodtok.tokenizer.loading import load_tokenizer

# How much longer a training to suggest.
NEXT_BUDGET = 4
BOTH: tuple[Equal, ...] = ("compute", "text")


def remarks(rows: list[Row], text_name: str) -> Iterator[str]:
    """`rows` are those of one text."""
    sound = [(row, row.bits) for row in rows if row.bits and not row.bits.loses_text]
    if counts := {_counted_as(row.model): bits.tokens for row, bits in sound if row.model.pair}:
        (first, base), *others = counts.items()
        listed = [f"{first} needs {base:,} tokens"]
        listed += [f"{label} {count:,} ({_relative(count, base)})" for label, count in others]
        yield f"For the same {sound[0][1].records[0]['bytes']:,} bytes of {text_name}, {_listed(listed)}."
    if changes := [(row.model.label, row.change) for row, _ in sound if row.change is not None]:
        listed = [
            f"{label} got {decimal(abs(by), 3)} {'worse' if by > 0 else 'better'}" for label, by in changes
        ]
        yield f"Against the model that they started from, in bits per byte of {text_name}, {_listed(listed)}."


def _counted_as(model: CausalModel) -> str:
    """The whole vocabulary may need fewer tokens for held-out text."""
    return f"{model.label}, as pruned here," if model.pruned_from else model.label


def _relative(count: int, base: int) -> str:
    return (
        "about as many"
        if abs(count / base - 1) < 0.005
        else f"{abs(count / base - 1):.0%} {'more' if count > base else 'fewer'}"
    )


def _listed(parts: Iterable[str]) -> str:
    *earlier, last = parts
    return f"{', '.join(earlier)} and {last}" if earlier else last


def _span(values: Iterable[float], form: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(ordered[place], form) for place in (0, -1)))


def causal_caveats(spec: VerdictSpec, language: str, twins: list[CausalModel]) -> list[Caveat]:
    scored = {twin.label: bits for twin in twins if (bits := spec.bits(language, twin, language))}
    records = {twin.label: record for twin in twins if (record := spec.training_record(language, twin))}
    found = list(_of_training(twins, records)) if records else []
    found += _of_equality(spec, spec.held_equal(language, twins), records) if len(records) > 1 else []
    found += (
        _of_pruning(twin, scored[twin.label], records[twin.label])
        for twin in twins
        if twin.pruned_from and spec.has(twin.pruned_from) and twin.label in scored.keys() & records
    )
    return [*found, *_of_scoring(twins, scored)]


def _of_training(twins: list[CausalModel], records: dict[str, dict[str, Any]]) -> Iterator[Caveat]:
    def span(key: str, form: str, unit: float = 1) -> str:
        return _span((record[key] / unit for record in records.values()), form)

    passes = {label: amount_of("text", record) for label, record in records.items()}
    most = max(passes, key=passes.__getitem__)
    if min(record["tokens"] for record in records.values()) < AMPLE_TOKENS:
        text = (
            f"The models have {span('layers', '.0f')} layers of width {span('width', '.0f')}, and"
            f" {span('weights', ',.1f', 1e6)} million weights. Here they were trained on"
            f" {span('tokens', ',.2f', 1e6)} million tokens. Larger models or longer training may rank the"
            " tokenizers otherwise."
        )
        has_text = NEXT_BUDGET * passes[most] <= MAX_PASSES
        text += f" Training {NEXT_BUDGET} times as long also needs more text." * (not has_text)
        yield Caveat("small budget", text, {"budget": f"{NEXT_BUDGET * twins[0].budget:.6g}"})
    if passes[most] > NEARLY_EQUAL * MAX_PASSES:
        text = f"{most} read the training text {passes[most]:.0f} times, and may have learnt it by heart."
        yield Caveat("too little text", text)


def _of_equality(
    spec: VerdictSpec, held: Equal | None, records: dict[str, dict[str, Any]]
) -> Iterator[Caveat]:
    unequal = []
    for kind in BOTH:
        amounts = {label: amount_of(kind, record) for label, record in records.items()}
        most, least = (pick(amounts, key=amounts.__getitem__) for pick in (max, min))
        if (ratio := amounts[most] / amounts[least]) > NEARLY_EQUAL:
            unequal.append(f"{most} got {ratio:.2f} times as much {kind} as {least}")
    if not held:
        yield Caveat(
            "no twins", f"The models' training differs too: {_listed(unequal or ['their steps do'])}."
        )
    elif unequal:
        shares = _span((record["output_layer_share"] for record in records.values()), ".0%")
        text = (
            f"At equal {held}, {_listed(unequal)}. That can decide much of a gap. The output layer took"
            f" {shares} of the compute. In a large model it takes far less, so a large vocabulary costs less"
            " there."
        )
        line = None if set(BOTH) <= set(spec.vary.equal) else {"vary": {"equal": list(BOTH)}}
        yield Caveat(f"equal {held}", text, spec.keeping_vary(line))


def _of_pruning(twin: CausalModel, bits: Bits, record: dict[str, Any]) -> Caveat:
    whole, kept = len(load_tokenizer(Path(str(twin.pruned_from)).parent)), bits.records[0]["entries"]
    text = (
        f"{twin.label} has only the {kept:,} of its {whole:,} entries that the corpus needs. That"
        " helps it: with all entries, each step would take"
        f" {1 + record['output_layer_share'] * (whole / kept - 1):.1f} times the compute. It also costs it"
        " more tokens for held-out words whose entries went."
    )
    return Caveat("pruned vocabulary", text)


def _of_scoring(twins: list[CausalModel], scored: dict[str, Bits]) -> Iterator[Caveat]:
    if any(twin.from_checkpoint for twin in twins):
        yield Caveat("corpus not searched", "The checkpoint may have been trained on the held-out text.")
    elif imported := [twin.label for twin in twins if twin.imports_tokenizer]:
        text = f"Made elsewhere, and so perhaps trained on the held-out text: {_listed(imported)}."
        yield Caveat("corpus not searched", text)
    for label, bits in scored.items():
        record = bits.records[0]
        if record["lost"] and not bits.loses_text:
            yield Caveat(
                "lost text", f"{label} loses {record['losses']}, which is too little to matter much."
            )
        if record["beyond_context"]:
            text = (
                f"For {label}, {record['beyond_context']:,} stretches of text were longer than its context,"
                " and were scored with less of it. A lower cut_bytes avoids that."
            )
            yield Caveat("unequal context", text)
        if bits.value >= record["trivial"]:
            text = (
                f"{label} needs {decimal(bits.value, 3)} bits per byte, and the bytes' frequencies alone"
                f" {decimal(record['trivial'], 3)}. It needs longer training, or a lower learning rate."
            )
            yield Caveat("model at the floor", text)
