"""The page of recounted claims."""

from pathlib import Path

from goodtok.analysis.claims import recount_claims
from goodtok.artifacts.markup import Entry, Table
from goodtok.artifacts.tables import TOO_LITTLE, caption, or_too_little, p_value, write_table
from goodtok.study.artifacts.specs import ClaimsSpec

HEADER = ("claim", "printed", "wins", "ties", "losses", "total", "p_value", "verdict", "found", "statement")
ROUNDED = (
    "The paper's scores have one decimal, so a tie may hide a real win, or a real loss. Its first four"
    " counts come out only if ties count as wins. It prints no tokenizer metrics, so claims about them lack"
    " data here."
)
UNROUNDED = "Scores are compared before rounding, so a tie in a table may be a win or a loss here."
TEST = (
    "p is a one-sided sign test without the ties, corrected by Holm's method. It takes the comparisons as"
    " independent, which those of one language are not."
)


def write_claims(spec: ClaimsSpec, stem: Path) -> None:
    rows, shown = [], []
    for count in recount_claims(spec):
        tally, tested = (count.wins, count.ties, count.losses, count.total), count.claim.chance is not None
        printed, verdict = "{}/{}".format(*count.printed), count.verdict() or TOO_LITTLE
        p = or_too_little(count.p_value) if tested else None
        rows.append((count.name, printed, *tally, p, verdict, count.detail, count.claim.statement))
        texts = (
            count.claim.statement,
            printed,
            *map(str, tally),
            p_value(count.p_value) * tested,
            verdict,
            count.detail,
        )
        shown.append(list(map(Entry, texts)))
    table = Table(
        caption(spec, ROUNDED if spec.source == "published" else UNROUNDED, TEST),
        ["Claim"],
        [("", heading) for heading in ("Printed", "Wins", "Ties", "Losses", "Total", "p")],
        [shown],
        ("Verdict", "Found"),
    )
    write_table(spec, stem, HEADER, rows, table, for_print=False)
