"""The config of a study of causal twins, which its user can go on with."""

from typing import Any, NamedTuple

from goodtok.corpus.documents import Division
from goodtok.starters.trial.sizing import Plan
from goodtok.starters.trial.survey import FAMILY, HELDOUT_BYTES, Contender, Finalist, Request, scored_bytes
from goodtok.starters.twins import SEEDS, sample_bytes, seed_offset
from goodtok.starters.writer import block, flow
from goodtok.training.pacing import Pace

TEMPLATE = """\
# This is an ordinary study. In its folder, `goodtok run {goal} --cores {cores}` goes on with it.

languages: [text]
models: {names}
counted_only: {counted}  # counting has ruled these out, so they are not trained
vary: {vary}
target: {target}  # the model that you mean to train
budget: 1  # 4 trains four times as long
notice: {notice}
{more}
compute: {{training_threads: {threads}, corpus_threads: {readers}, compile: false, checkpoint_seconds: 60}}
cluster: {{gpu: optional}}

catalog:
  languages:
    text:
      name: {name}
      corpus: {corpus}
  models:{models}
  tokenizers:{tokenizers}
  checkpoints:{checkpoints}

recipes:
  architectures:{architectures}
  pretraining:{recipes}
"""
# The names of the architectures and recipes.
TRIAL, SMALLER = "trial", "smaller"
NAMED_SOURCES = 3

Rows = dict[str, Any]


class Lineup(NamedTuple):
    text: Division
    contenders: list[Contender]
    # Those of them that get no twins.
    counted: list[Contender]
    # A sentence on each tokenizer that cannot take part.
    refusals: list[str]
    plan: Plan
    pace: Pace

    @property
    def sample_bytes(self) -> int | None:
        return size if (size := sample_bytes(self.plan.text_bytes)) < self.text.training_bytes else None


class Addition(NamedTuple):
    """What another starter adds to a trial."""

    goal: str = "verdict"
    # At the top level.
    lines: str = ""
    tokenizers: Rows = {}  # noqa: RUF012
    checkpoints: Rows = {}  # noqa: RUF012
    corpus_threads: int = 1


def trial_config(
    request: Request, files: list[str], lineup: Lineup | None, target: str, cores: int, addition: Addition
) -> str:
    """Without a lineup, it has no models."""
    contenders, counted, twins = list[Contender](), list[Contender](), {}
    if lineup:
        contenders, counted = lineup.contenders, lineup.counted
        twins = {TRIAL: lineup.plan.twins} | ({SMALLER: lineup.plan.smaller} if lineup.plan.smaller else {})
    models, tokenizers, checkpoints = _rows(contenders, SMALLER in twins)
    mixing = request.mixing
    corpus = {
        "text": mixing.grouped(files) if mixing else files,
        "weights": mixing and mixing.weights,
        "heldout_bytes": HELDOUT_BYTES,
        "scored_bytes": lineup and scored_bytes(lineup.text),
        "sample_bytes": lineup and lineup.sample_bytes,
        "encoding": request.encoding if request.encoding != "utf-8" else None,
        "text_field": request.field,
    }
    vary = {
        "pretraining_seed": list(range(1, SEEDS + 1)),
        **({"equal": [request.equal]} if request.equal else {}),
    }
    sources = ", ".join(mixing.sources) if mixing and len(mixing.sources) <= NAMED_SOURCES else "The mixture"
    values = {
        "names": list(models),
        "counted": [name for name, one in zip(models, contenders, strict=False) if one in counted],
        "vary": vary if lineup else {},
        "target": target,
        "notice": " ".join(lineup.refusals if lineup else ()) or None,
        "name": request.name
        or (sources if mixing else request.files[0].name or request.files[0].resolve().name),
    }
    blocks = {
        "models": models,
        "tokenizers": tokenizers | addition.tokenizers,
        "checkpoints": checkpoints | addition.checkpoints,
        "architectures": {name: one.size.architecture.as_dict() for name, one in twins.items()},
    }
    return TEMPLATE.format(
        **{key: flow(value) for key, value in values.items()},
        **{key: block(rows, 4) for key, rows in blocks.items()},
        corpus=flow({key: value for key, value in corpus.items() if value}),
        recipes="".join(f"\n    {name}:{block(one.recipe.as_dict(), 6)}" for name, one in twins.items())
        or " {}",
        cores=cores,
        threads=lineup.pace.threads if lineup else 1,
        goal=addition.goal,
        more=addition.lines,
        readers=addition.corpus_threads,
    )


def _rows(contenders: list[Contender], has_smaller: bool) -> tuple[Rows, Rows, Rows]:
    models, smaller, tokenizers, checkpoints = Rows(), Rows(), Rows(), Rows()
    for number, contender in enumerate(contenders, 1):
        name, label = f"t{number}", {"label": contender.label}
        shared = {"tokenizer": name, **seed_offset([one.cuts for one in contenders], number - 1)}
        models[name] = label | shared | dict.fromkeys(("pair", "architecture", "pretraining"), TRIAL)
        smaller[f"{name}-{SMALLER}"] = {
            "label": f"{contender.label}, smaller",
            **shared,
            "smaller_twin_of": name,
        } | dict.fromkeys(("architecture", "pretraining"), SMALLER)
        whole = f"{name}-whole" if contender.is_pruned else name
        if isinstance(contender.origin, Finalist):
            tokenizers[whole] = label | {"finalist": contender.origin.place}
        elif isinstance(contender.origin, int):
            tokenizers[whole] = label | {"train": {"size": contender.origin, "family": FAMILY}}
        else:
            checkpoints[name], tokenizers[whole] = contender.origin, label | {"checkpoint": name}
        if contender.is_pruned:
            tokenizers[name] = label | {"prune": whole}
    return models | (smaller if has_smaller else {}), tokenizers, checkpoints
