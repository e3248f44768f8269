"""`budget` and `vary` turn each model that is pretrained here into several rows. Their names say how."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from goodtok.config.catalog import Model, Tokenizer
from goodtok.config.recipes import Equal, Pretraining
from goodtok.config.schema import Config
from goodtok.errors import InputError
from goodtok.training.objectives import usual_equal


class Change(NamedTuple):
    suffix: str
    label: str
    key: str
    value: Any


def percent(budget: float) -> str:
    return f"{100 * budget:.10g}%"


def budget_notice(config: Config) -> str:
    shares = " and ".join(map(percent, config.budget))
    return "" if config.budget == [1] else f"Pretraining budget: {shares} of the recipe's steps."


def expand_variations(config: Config) -> Config:
    catalog, models = config.catalog, dict[str, Model]()
    tokenizers, variants = dict(catalog.tokenizers), dict[str, list[str]]()
    for name, row in catalog.models.items():
        models[name] = row
        for changes in _combinations(config, name):
            variant = name + _suffix(changes)
            variants.setdefault(name, []).append(variant)
            if changes and variant in catalog.models:
                raise InputError(f"catalog.models.{variant}: a variation of {name} has this name too")
            if changes:
                models[variant] = _varied(config, name, changes, tokenizers)

    def replaced(names: list[str]) -> list[str]:
        return list(dict.fromkeys(variant for name in names for variant in variants.get(name, [name])))

    def extended(names: list[str]) -> list[str]:
        return list(dict.fromkeys([*names, *replaced(names)]))

    languages = {
        code: row.model_copy(update={"models": row.models and extended(row.models)})
        for code, row in catalog.languages.items()
    }
    varied = catalog.model_copy(update={"models": models, "tokenizers": tokenizers, "languages": languages})
    return config.model_copy(update={"models": replaced(config.models), "catalog": varied})


def without_variations(config: Config) -> Config:
    rows = config.catalog.models
    models = list(dict.fromkeys(rows[name].variation_of or name for name in config.models))
    catalog = config.catalog.model_copy(
        update={"models": {n: row for n, row in rows.items() if not row.variation_of}}
    )
    return config.model_copy(update={"models": models, "catalog": catalog, "budget": [1]})


def _combinations(config: Config, name: str) -> Iterator[list[Change]]:
    if axes := _axes(config, name):
        yield from ([change for change in changes if change] for changes in product(*axes.values()))


def _axes(config: Config, name: str | None, below: tuple[str, ...] = ()) -> dict[str, list[Change | None]]:
    """Those that mean something for this row or for a row that it starts from. None changes nothing."""
    row, vary = config.catalog.models.get(name or ""), config.vary
    if name is None or row is None or name in below or row.group == "baseline":
        return {}
    inherited = _axes(config, row.parent, (*below, name))
    if (recipe := config.recipes.pretraining.get(row.pretraining or "")) is None:
        return inherited
    sizes = vary.vocabulary_size if row.architecture or recipe.new_embeddings else []
    starts = vary.new_embeddings if recipe.new_embeddings else []
    own: dict[str, list[Change | None]] = {
        "size": [Change(f"v{size}", f"{size:,} entries", "size", size) for size in sizes],
        "new_embeddings": [Change(start, start, "new_embeddings", start) for start in starts],
        "equal": [_equal(unit, recipe) for unit in vary.equal if row.pair],
        "budget": [
            None if b == 1 else Change(f"b{b:.10g}", f"{percent(b)} budget", "budget", b)
            for b in config.budget
        ],
        "seed": [Change(f"s{seed}", f"seed {seed}", "seed", seed) for seed in vary.pretraining_seed],
    }
    return {key: axis for key in own if (axis := own[key] or inherited.get(key))}


def _equal(unit: Equal, recipe: Pretraining) -> Change | None:
    """With lengths in tokens, equal compute is either the default, or not to be had."""
    is_usual = unit == usual_equal(recipe) or (unit == "compute" and recipe.length_in == "tokens")
    return None if is_usual else Change(unit, f"equal {unit}", "equal", unit)


def _varied(config: Config, name: str, changes: list[Change], tokenizers: dict[str, Tokenizer]) -> Model:
    row, values = config.catalog.models[name], {change.key: change.value for change in changes}
    recipe, inherited = config.recipes.pretraining.get(row.pretraining or ""), _axes(config, row.parent)
    if (
        values.get("new_embeddings") == "distillation"
        and "size" not in values
        and _keeps_tokenizer(config, row)
    ):
        values["new_embeddings"] = "fvt"  # With nothing to distil, the two are one training.
    settings = ("seed", "new_embeddings") if recipe and recipe.new_embeddings else ("seed",)

    def sized(base: str) -> str:
        if "size" not in values or base not in tokenizers:
            return base
        label = f"{tokenizers[base].label or base} ({values['size']:,} entries)"
        resized = f"{base}-v{values['size']}"
        tokenizers[resized] = Tokenizer(label=label, resize=base, size=values["size"])
        return resized

    first = next(other for other in config.catalog.models.values() if other.pair == row.pair)
    by_text = values.get("equal") == "text"
    equal_amount = (
        {"same_text_as": sized(first.tokenizer), "equal": None}
        if by_text
        else {"same_text_as": None, "equal": values.get("equal")}
    )
    unseeded = [change for change in changes if change.key != "seed"]
    return row.model_copy(
        update={
            "label": _label(row.label or name, changes),
            "pair": row.pair and row.pair + _suffix(changes),
            "tokenizer": sized(row.tokenizer),
            "parent": row.parent and row.parent + _suffix([c for c in changes if c.key in inherited]),
            "smaller_twin_of": row.smaller_twin_of and row.smaller_twin_of + _suffix(changes),
            "released": {},
            "variation_of": name,
            "replicates": _label(row.label or name, unseeded) if "seed" in values else None,
            "budget": row.budget * values.get("budget", 1),
            "changes": row.changes | {key: values[key] for key in settings if key in values},
        }
        | (equal_amount if "equal" in values and recipe and row.pair else {})
    )


def _keeps_tokenizer(config: Config, row: Model) -> bool:
    parent = config.catalog.models.get(row.parent or "")
    return parent is not None and parent.tokenizer == row.tokenizer


def _suffix(changes: list[Change]) -> str:
    return "".join(f"-{change.suffix}" for change in changes)


def _label(label: str, changes: list[Change]) -> str:
    return f"{label} ({', '.join(change.label for change in changes)})" if changes else label
