"""The one step that opens an older study: it records once what that study was made with.

The record is a last layer of settings, which yields to the user's own. With `made_with`, a language describes
its jobs as that release did, and those that the release finished stand as they are (see standing.py).
"""

import logging
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from goodtok import paths
from goodtok.config.base import Settings
from goodtok.config.catalog import FIRST_RELEASE, Checkpoint
from goodtok.config.schema import Config
from goodtok.errors import InputError
from goodtok.files import check_format, read_json, write_json
from goodtok.study.grid import Grid
from goodtok.study.variations import expand_variations

log = logging.getLogger(__name__)

UPGRADE_FORMAT = 1
TRAINED = ("results/encoders/", "results/runs/")


class Record(Settings):
    # By language, the release that trained its models. None once the user has asked to redo them.
    made_with: dict[str, str | None] = Field(default_factory=dict)
    # Languages that were pretrained on WikiExtractor's exact text.
    wikiextractor: list[str] = Field(default_factory=list)
    # Tokenizers with GPT-2's pattern, as language/name.
    cut_at_marks: list[str] = Field(default_factory=list)

    def save(self, folder: Path = Path()) -> None:
        write_json(folder / paths.UPGRADE, {"format": UPGRADE_FORMAT, **self.model_dump()})


def study_record() -> Record:
    """That of the current folder. An older study gets one now, and a new one when it first runs."""
    if (file := Path(paths.UPGRADE)).exists():
        values = read_json(file)
        check_format(values.pop("format", None), UPGRADE_FORMAT, file)
        return Record.parse(values, str(file))
    if not (languages := _trained_by_older_release()):
        return Record()
    record = Record(
        made_with=dict.fromkeys(languages, FIRST_RELEASE),
        wikiextractor=_pretrained_on_wikiextractor(),
        cut_at_marks=sorted(_with_gpt2_pattern()),
    )
    with suppress(OSError):  # The study may be someone else's, and read-only.
        record.save()
        log.warning("This study was made with goodtok %s. It keeps its results as they are.", FIRST_RELEASE)
    return record


def upgraded(merged: dict[str, Any]) -> dict[str, Any]:
    """The config, changed in place, with what the study's record adds to it."""
    record, config, catalog = study_record(), Config.parse(merged), merged["catalog"]
    for code in record.made_with.keys() & config.catalog.languages.keys():
        catalog["languages"][code].pop("made_with", None)
        if release := record.made_with[code]:
            catalog["languages"][code]["made_with"] = release
    for code in config.catalog.languages.keys() & record.wikiextractor:
        row = config.catalog.corpora.get(name := config.catalog.languages[code].corpus or "")
        if row and not row.text:
            catalog["corpora"][name].setdefault("extraction", "wikiextractor")
    for name in _rows_of(record.cut_at_marks, config):
        catalog["tokenizers"][name]["train"].setdefault("cut_at_marks", True)
    return merged


def upgrade_pack_config(config: dict[str, Any], languages: Iterable[str]) -> None:
    """In place. That release wrote an empty list for the default."""
    rows = config["catalog"]["languages"]
    for code in rows.keys() & languages:
        rows[code]["made_with"] = FIRST_RELEASE
    if config.get("keep_out_of_corpus") == []:
        del config["keep_out_of_corpus"]


def older_languages(grid: Grid) -> set[str]:
    """Also those that only another config of this study describes."""
    named = {code for code, row in grid.catalog.languages.items() if row.made_with}
    return named | {code for code, release in study_record().made_with.items() if release}


def stop_keeping(grid: Grid) -> None:
    """So the next run makes the older results' data anew, and trains again wherever that differs."""
    older = older_languages(grid)
    for language in older.intersection(grid.config.languages):
        for model in grid.evaluated_models(language, "bits"):
            if name := grid.model(language, model).checkpoint:
                _fetch_again(grid.checkpoint(language, name))
    Record(made_with=study_record().made_with | dict.fromkeys(older)).save()


def _fetch_again(row: Checkpoint) -> None:
    """That release left out chat templates and stop tokens. Only links go, so no file is downloaded twice."""
    for part in paths.HUB_FOLDERS if row.hub else ():
        folder = Path("resources", paths.hub_folder(str(row.hub), part))
        if folder.is_dir() and not folder.is_symlink() and all(map(Path.is_symlink, folder.iterdir())):
            shutil.rmtree(folder)


def is_older(stamp: dict[str, Any] | None) -> bool:
    return stamp is not None and not stamp.get("release")


def language_of(output: str) -> str:
    return Path(output).parts[2]


def stamps_here() -> list[dict[str, Any]]:
    return [read_json(file) for file in Path(paths.STAMPS).rglob("*.json")]


def _trained_by_older_release() -> list[str]:
    """Those with results that cannot be made again in minutes."""
    if not (stamps := stamps_here()):
        return _older_by_provenance()
    outputs = [
        stamp["output"]
        for stamp in stamps
        if is_older(stamp) and (stamp["output"].startswith(TRAINED) or stamp.get("pack"))
    ]
    return sorted(set(map(language_of, outputs)))


def _older_by_provenance() -> list[str]:
    """The first commits wrote no stamps, and a backup of the training states holds none."""
    records = [(str(file), file) for folder in TRAINED for file in Path(folder).glob("*/**/provenance.json")]
    records += [(output, state / "result/provenance.json") for output, _, state in _requests("*")]
    releases = defaultdict[str, set[str]](set)
    for output, file in records:
        if output.startswith(TRAINED):
            found = releases[language_of(output)]
            if file.exists():
                found.add(read_json(file).get("versions", {}).get("goodtok", FIRST_RELEASE))
    return sorted(language for language, found in releases.items() if FIRST_RELEASE in found or not found)


def _requests(kind: str) -> Iterator[tuple[str, float, Path]]:
    """Each output that a training state was asked for, when, and that state's folder."""
    for file in Path(paths.STATES).glob(f"{kind}-*/{paths.REQUESTS}"):
        yield from ((output, time, file.parent) for output, time in read_json(file).items())


def _pretrained_on_wikiextractor() -> list[str]:
    """Judged by the last request. Whatever names no extraction is from when there was only that one."""
    found = [
        (0.0, language_of(str(file)), "wikiextractor")
        for file in Path(TRAINED[0]).glob("*/*/provenance.json")
        if not paths.stamp_file(str(file.parent)).exists()
    ]
    for output, time, state in _requests("pretrain"):
        if output.startswith(TRAINED[0]):
            named = state / paths.EXTRACTION
            found.append((time, language_of(output), read_json(named) if named.exists() else "wikiextractor"))
    last = {language: extraction for _, language, extraction in sorted(found)}
    return sorted(language for language, extraction in last.items() if extraction == "wikiextractor")


def _with_gpt2_pattern() -> set[str]:
    """The last run's config outlasts the moment in which Snakemake had deleted a tokenizer to remake it."""
    found = {
        "/".join(file.parts[2:4])
        for file in Path().glob(paths.TOKENIZER.format(language="*", tokenizer="*") + "/tokenizer.json")
        if (read_json(file).get("pre_tokenizer") or {}).get("type") == "ByteLevel"
    }
    if Path(paths.RECORDED_CONFIG).exists():
        last = read_json(Path(paths.RECORDED_CONFIG))["merged"]
        for name, row in last["catalog"]["tokenizers"].items():
            if str(row.get("train", {}).get("cut_at_marks")).lower() == "true":
                found |= {f"{language}/{name}" for language in last["languages"]}
    return found


def _rows_of(tokenizers: list[str], config: Config) -> set[str]:
    """The byte-bpe rows of the catalog that these tokenizers were trained from, at any size."""
    rows = {
        name: row.train
        for name, row in config.catalog.tokenizers.items()
        if row.train and row.train.family == "byte-bpe"
    }
    if not (rows and tokenizers):
        return set()
    grid, found = Grid(expand_variations(config)), set()
    for language, _, tokenizer in (name.partition("/") for name in tokenizers):
        with suppress(KeyError, InputError):  # The catalog may no longer have it.
            if own := grid.tokenizer_rows(language, tokenizer)[-1].train:
                found |= {name for name, row in rows.items() if own.changed({"size": row.size}) == row}
    return found
