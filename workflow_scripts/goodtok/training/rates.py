"""The choice of a learning rate from a recipe's list, by the score on dev.

Each try has its checkpoint and its result in the job's state, so a job that is started again repeats none.
"""

import logging
import math
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from goodtok.config.recipes import Optimization, Pretraining
from goodtok.errors import InputError
from goodtok.files import read_json, write_json
from goodtok.tasks.run_checks import divergence_of
from goodtok.training.loop import Diverged, Training
from goodtok.training.state import State
from goodtok.training.team import ALONE, Team

log = logging.getLogger(__name__)

# Where every rate diverges, the lowest is divided by this, and so again.
LOWER, RETRIES = 3, 2

Recipe = TypeVar("Recipe", bound=Optimization)
# It trains with a recipe of one rate and a checkpoint, and writes its result into a folder, if it gets one.
Run = Callable[[Recipe, Path, Path | None], Training]
Try = dict[str, Any]


def train_at_best_rate(
    recipe: Recipe, state: State, run: Run[Recipe], result: Path, team: Team = ALONE
) -> None:
    if not recipe.chooses_rate:
        run(recipe, state.checkpoint, result)
        return
    tries = _Tries(state.tries, run, team)
    rates, short = recipe.rates, _shortened(recipe)
    if short and len(rates) > 1:
        rates = [_best([tries.outcome(short, rate, "short") for rate in rates]) or rates[0]]
    lower = (float(f"{rates[0] / LOWER**times:.2g}") for times in range(1, RETRIES + 1))
    best = _best([tries.outcome(recipe, rate, "whole") for rate in rates])
    while not best:
        if not (rate := next(lower, None)):
            listed = ", ".join(dict.fromkeys(f"{one['learning_rate']:g}" for one in tries.outcomes))
            raise InputError(f"training diverged at each of the learning rates {listed}; list lower ones")
        best = _best([tries.outcome(recipe, rate, "whole")])
    if team.leads:
        log.info("the learning rate %g is kept", best)
        # A copy, so that the try is still whole if the job is killed now.
        shutil.copytree(
            tries.place(best, "whole"),
            result,
            ignore=shutil.ignore_patterns("provenance.json"),
            dirs_exist_ok=True,
        )
        record = read_json(tries.place(best, "whole") / "provenance.json")
        write_json(result / "provenance.json", record | {"learning_rate": best, "tries": tries.outcomes})


def _shortened(recipe: Recipe) -> Recipe | None:
    if not isinstance(recipe, Pretraining) or recipe.try_for == 1:
        return None
    return recipe.scaled(recipe.try_for).changed({"branches": [], "evaluate_every": recipe.amount})


def _best(tries: list[Try]) -> float | None:
    """Of those that tie, the lowest rate."""
    sound = (one for one in tries if one["dev_score"] is not None)
    return max(sound, key=lambda one: one["dev_score"], default={}).get("learning_rate")


class _Tries:
    def __init__(self, folder: Path, run: Run[Any], team: Team) -> None:
        self.folder, self.run, self.team, self.outcomes = folder, run, team, list[Try]()
        folder.mkdir(exist_ok=True)

    def place(self, rate: float, kind: str) -> Path:
        return self.folder / f"{kind}-{rate!r}"

    def outcome(self, recipe: Optimization, rate: float, kind: str) -> Try:
        """A run that diverged has no score."""
        place = self.place(rate, kind)
        record, checkpoint = Path(f"{place}.json"), Path(f"{place}.pt")
        if self.team.decide(not record.exists()):
            log.info("trying the learning rate %g", rate)
            if self.team.leads:
                shutil.rmtree(place, ignore_errors=True)
                place.mkdir()
            found = self._measured(recipe.at_rate(rate), checkpoint, place if kind == "whole" else None)
            if self.team.leads:
                write_json(record, {"learning_rate": rate, "run": kind, **found})
                checkpoint.unlink(missing_ok=True)
        self.outcomes.append(self.team.share_value(read_json(record) if self.team.leads else None))
        return self.outcomes[-1]

    def _measured(self, recipe: Optimization, checkpoint: Path, result: Path | None) -> Try:
        try:
            training = self.run(recipe, checkpoint, result)
            score, rise = training.dev_score(), divergence_of(training.curve)
        except Diverged as error:
            score, rise = math.nan, str(error)
        if rise or not math.isfinite(score):
            log.warning("the run at the learning rate %g diverged: %s", recipe.rates[0], rise or score)
            return {"dev_score": None}
        return {"dev_score": score}
