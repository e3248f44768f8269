"""From the arguments of `goodtok adapt` to a study, or back to the one that they have begun."""

import logging
import math
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from goodtok.artifacts.render.terminal import print_table
from goodtok.config.mixture import Mixing
from goodtok.corpus.documents import HeldOut
from goodtok.corpus.mixture import Mixture, excerpts
from goodtok.errors import InputError
from goodtok.evaluations.evaluation import listed
from goodtok.files import json_digest, write_json_lines
from goodtok.paths import STUDY_CONFIG
from goodtok.starters.adapt.config import adapt_config
from goodtok.starters.adapt.entries import COUNTS, MIN_SHOWN, Curve, Point
from goodtok.starters.adapt.sizing import PASSES, Plan, Planner
from goodtok.starters.trial.dumps import free_place, with_dumps_extracted
from goodtok.starters.trial.survey import HELDOUT_BYTES, surveyed_sample
from goodtok.starters.trial.writing import check_places
from goodtok.starters.twins import checkpoint_row, quiet_up_to, sample_bytes
from goodtok.starters.writer import has_begun, place_in, write_study

if TYPE_CHECKING:
    from goodtok.training.original import Original

log = logging.getLogger(__name__)

HEADING = "# Written by goodtok adapt, for the arguments with the digest {}.\n"
OWN_OUTPUTS, OWN_OUTPUTS_FILE = "The original's own outputs", "own-outputs.jsonl"
# Of the bytes that the models read. The own outputs are few, and so get less.
KEPT_SHARE, OWN_OUTPUTS_SHARE = 0.2, 0.05
# A saving below this is hardly worth a changed model.
SMALL_SAVING = 0.1


class Request(NamedTuple):
    model: str
    files: list[Path]
    # Of the new text, and then of the text to keep.
    mixing: Mixing
    kept_files: list[Path]
    kept: Mixing
    add: int | None
    minutes: float
    name: str | None
    encoding: str
    field: str | None

    @property
    def digest(self) -> str:
        files = [str(file.resolve()) for file in self.files + self.kept_files]
        mixings = [self.mixing.as_dict(), self.kept.as_dict()]
        return json_digest([checkpoint_row(self.model), files, mixings, *self[5:]])[:12]


def prepare_adaptation(request: Request, folder: Path, cores: int) -> str:
    """Write the config, unless these very arguments have. Returns a summary for the user."""
    started, heading = time.monotonic(), HEADING.format(request.digest)
    if has_begun(folder, heading, f"model --cores {cores}"):
        return f"Going on with the adaptation in {folder}."
    check_places(request.files + request.kept_files, folder, "results/model")
    if twice := {*request.mixing.labels} & {*request.kept.labels, OWN_OUTPUTS}:
        raise InputError(
            f"{min(twice)} names both new text and text to keep; give each a label, as LABEL=PATH"
        )
    from goodtok.training.original import Original

    planner = Planner(original := Original(request.model), cores)
    with (
        with_dumps_extracted(request.files + request.kept_files, folder) as texts,
        TemporaryDirectory() as scratch,
    ):
        count, reading = len(request.files), (HELDOUT_BYTES, request.encoding, request.field)
        new = Mixture(texts.read[:count], request.mixing, *reading)
        kept = Mixture(texts.read[count:], request.kept, *reading) if request.kept_files else None
        sample, size = surveyed_sample(new), new.division.training_bytes
        with quiet_up_to(logging.WARNING):
            most, entry_cost = request.add or int(COUNTS[-1]), original.entry_cost(planner.length)
            curve = Curve(original.tokenizer, sample, _excerpts(new), most, entry_cost)
        if not curve.points:
            raise InputError(f"{request.model} already has an entry for every word of this text")

        sources = [*new.division.sources, *(kept.division.sources if kept else ())]
        per_byte = sum(_tokens_per_byte(original, own) for own in sources) + (0 if kept else 0.25)
        seconds = 60 * request.minutes - (time.monotonic() - started)
        plan = planner.best(seconds, per_byte, sample, size / curve.points[-1].bytes_per_token, not kept)
        share = KEPT_SHARE if kept else OWN_OUTPUTS_SHARE
        read = [min(size, (1 - share) * plan.recipe.amount * one.bytes_per_token) for one in curve.points]
        shown = [one.frequency * own for one, own in zip(curve.points, read, strict=True)]
        point = _chosen(curve, shown, request.add)
        plan = plan.within(PASSES * size / point.bytes_per_token / (1 - share))
        notes = _notes(curve, point, bool(kept))
        print(_summary(original, plan, request.add or point.added, time.monotonic() - started), end="\n\n")
        print_table(curve.table(shown, point))
        print(*notes, sep="\n", flush=True)

        places, copies = [place_in(folder, file) for file in texts.kept], dict(texts.copies)
        files = request.mixing.grouped(places[:count]) | request.kept.grouped(places[count:])
        if not kept:
            written = _write_own_outputs(original, plan.rounds, Path(scratch, OWN_OUTPUTS_FILE))
            place = free_place(written, folder)
            files[OWN_OUTPUTS], copies = (
                [place.name],
                copies | ({} if place.exists() else {place.name: written}),
            )
        shares = {label: (1 - share) * own for label, own in new.shares.items()}
        shares |= {label: share * own for label, own in (kept.shares if kept else {OWN_OUTPUTS: 1}).items()}
        corpus = {
            "text": files,
            "weights": {label: float(f"{own:.3g}") for label, own in shares.items()},
            "heldout_bytes": max(HELDOUT_BYTES, plan.scored_bytes * len(files)),
            "scored_bytes": plan.scored_bytes,
            "sample_bytes": sample_bytes(plan.recipe.amount * point.bytes_per_token),
            "encoding": request.encoding if request.encoding != "utf-8" else None,
            "text_field": request.field,
        }
        extended = {"add": request.add or point.added, "for_sources": request.mixing.sources}
        name = request.name or listed(request.mixing.sources[:3]) + ", and more" * bool(
            request.mixing.sources[3:]
        )
        config = adapt_config(plan, corpus, extended, checkpoint_row(request.model), name, notes)
        write_study(folder, heading + config, copies)
    return f"Wrote {folder / STUDY_CONFIG}."


def _excerpts(mixture: Mixture) -> list[str]:
    """Of the held-out text, in the sources' shares."""
    sources = mixture.division.sources
    return [text for own in sources for text in excerpts(own, math.ceil(own.share * HELDOUT_BYTES)).documents]


def _tokens_per_byte(original: "Original", source: HeldOut) -> float:
    texts = excerpts(source, 1).documents
    return sum(map(len, original.tokenizer.encode_written(texts))) / len("".join(texts).encode())


def _chosen(curve: Curve, shown: list[float], add: int | None) -> Point:
    if add:
        if shown[-1] < MIN_SHOWN:
            message = (
                "Training shows the last of these entries about %.0f times, and they need %d. Lower --add."
            )
            log.warning(message, shown[-1], MIN_SHOWN)
        return curve.points[-1]
    if point := curve.best(shown):
        return point
    raise InputError(
        f"training would not show any new entries {MIN_SHOWN} times. Give more text or more minutes,"
        " unless the model's tokenizer suits this text already. --add adds entries anyway"
    )


def _notes(curve: Curve, point: Point, keeps: bool) -> list[str]:
    notes = [limit] if (limit := curve.limit(point)) else []
    if point.cost > 1 - SMALL_SAVING:
        notes.append(f"The new entries save only {1 - point.cost:.0%} of the cost of this text.")
    if keeps:
        return [*notes, "The kept text is also trained on, so other text of its language may fare worse."]
    return [*notes, "What was forgotten shows on the original's own outputs, others of which are replayed."]


def _summary(original: "Original", plan: Plan, added: int, spent: float) -> str:
    recipe = plan.recipe
    memory = original.memory(recipe, plan.compute.pretraining_pass, added)
    return (
        f"The plan: {original.name} gets {added:,} entries. Their rows are trained first, and then"
        f" {'LoRA' if recipe.trains == 'lora' else 'all weights'}, on about {recipe.amount:,} tokens."
        f" That takes about {math.ceil(plan.training_seconds / 60)} min on {original.hardware}, and the"
        f" control as long. In all it is about {math.ceil((plan.seconds + spent) / 60)} min. It needs about"
        f" {memory / 1e9:.1f} GB of memory, of {original.free_memory() / 1e9:.1f} that are free."
    )


def _write_own_outputs(original: "Original", rounds: int, file: Path) -> Path:
    from goodtok.training.bits import scoring_model
    from goodtok.training.generation import own_outputs

    print(
        "Without --keep, the model first writes some text of its own, which it is then to keep.", flush=True
    )
    texts = own_outputs(scoring_model(original.name), original.tokenizer, rounds)
    write_json_lines(file, ({"text": text} for text in texts))
    return file
