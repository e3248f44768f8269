"""The trial overrules the counts only by naming a winner that passes the gates."""

from types import SimpleNamespace

import pytest

from goodtok.artifacts.design.outcome import Outcome
from goodtok.artifacts.design.parts import choice_sentences, rival_sentences
from goodtok.config.target import Target
from goodtok.screening.candidates import Counted, OnSource, Screened, Source


def counted(label, tokens, round="final", **facts):
    sources = {name: OnSource(tokens=count, bytes=1000) for name, count in zip("ab", tokens, strict=True)}
    totals = {"tokens_per_byte": sum(tokens) / 2000, "cost": sum(tokens), "unused": 0}
    return Counted(label=label, round=round, family=label, entries=500, sources=sources, **totals, **facts)


def outcome_of(winner, faults=None, rival=(300, 190)):
    outcome, labels = object.__new__(Outcome), ("Finalist 1", "Finalist 2")
    candidates = [counted("BPE", (200, 200)), counted("Unigram", (210, 210), faults=faults or {})]
    outcome.screened = Screened(
        target="1B",
        sources=dict.fromkeys("ab", Source(share=0.5, sampled_bytes=1)),
        pattern="",
        candidates=[*candidates, counted("Old", rival, "rival")],
        finalists=["BPE", "Unigram"],
        notes=[],
    )
    outcome.spec, outcome.target = (
        SimpleNamespace(places=dict(zip(labels, (1, 2), strict=True))),
        Target.named("1B"),
    )
    pair = ("Finalist 1", "Old") if winner == "Old" else labels
    outcome.findings = [SimpleNamespace(winner=winner, row=SimpleNamespace(labels=pair))]
    return outcome


@pytest.mark.parametrize(
    ("winner", "faults", "chosen", "reason"),
    [
        ("", None, "BPE", "names no winner among the finalists, so the counts decide"),
        ("Finalist 1", None, "BPE", "It also won the trial"),
        ("Finalist 2", None, "Unigram", "5.0% more than the BPE, but it won the trial"),
        ("Finalist 2", {"unused": "…"}, "BPE", "won the trial, but fails a gate"),
    ],
)
def test_the_choice(winner, faults, chosen, reason):
    outcome = outcome_of(winner, faults)
    assert outcome.chosen.label == chosen and reason in " ".join(choice_sentences(outcome))


def test_a_rivals_lead_is_not_hidden():
    assert list(rival_sentences(outcome_of(""))) == [
        "It costs a 1B model 18.4% less than Old.",
        "It costs 5.3% more than Old on b.",
    ]
    assert next(rival_sentences(outcome_of("", rival=(150, 150)))).startswith(
        "Old costs a 1B model 25.0% less"
    )
    assert next(rival_sentences(outcome_of("Old"))).startswith("Old beat it in the trial")
