"""What each command writes, by the names of its parameters. The guard takes every other path for an input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from goodtok import paths
from goodtok.commands.protected import MODEL_FILES, SCORE_FILES, SPLIT_FILES
from goodtok.evaluations import MODEL_EVALUATIONS


@dataclass(frozen=True)
class Files:
    """A file that the user names, or several that take their names from it."""

    # All that it may write. Each one that the user did not name must be absent, or an earlier output.
    files: Callable[[Path], list[Path]] = lambda named: [named]
    # The command knows its own earlier files by their content, so they need no listing.
    recognises_own: bool = False
    # The names in a run's folder that it may write.
    of_a_run: tuple[str, ...] = ()


@dataclass(frozen=True)
class Folder:
    """Several files that are one result."""

    kind: str
    # Files that a reader would take for a part of it.
    parts: tuple[str, ...]
    # Where the workflow keeps such folders.
    home: str | None = None
    # The guard gives the command a draft to fill, unless it publishes a whole result by itself.
    published_by: Literal["guard", "listing", "training"] = "guard"


@dataclass(frozen=True)
class Study:
    """A study's folder, to which the command adds. It refuses by itself what it would have to replace."""


Written = Files | Folder | Study


def _endings(*endings: str) -> Callable[[Path], list[Path]]:
    return lambda stem: [Path(f"{stem}.{ending}") for ending in endings]


def _pictures(figure: Path) -> list[Path]:
    is_picture = figure.suffix.lower() in (".pdf", ".png")
    return _endings("csv", "pdf", "png")(figure.with_suffix("") if is_picture else figure)


def _scores(metrics: Path) -> list[Path]:
    return [metrics.parent / name for name in (paths.SETUP, paths.CHECKS, "pieces.json", metrics.name)]


FILE: dict[str, Written] = {"output": Files()}
TOKENIZER: dict[str, Written] = {"output": Folder("tokenizer", MODEL_FILES, paths.TOKENIZER)}
DOCUMENT_FILES = ("train.jsonl", "heldout.jsonl", "sources.json")
SHARD_FILES = ("train.bin", "heldout.bin", "heldout.jsonl", "sources.json", "index.json")
SCREENING_FILES = (paths.CANDIDATES, paths.EXCERPTS, paths.FINALIST.format(place="*") + "/*")
ENCODER_FILES = (*MODEL_FILES, "curve.jsonl", paths.SETUP, f"{paths.OWN_ADAPTER}/*")
RUN_FILES = (*MODEL_FILES, "curve.jsonl", "weights/*", *(f"predictions/{name}" for name in SPLIT_FILES))

WRITES: dict[str, dict[str, Written]] = {
    **dict.fromkeys(("measure", "bits", "predict", "convert", "score", "conllu", "extract", "pack"), FILE),
    **dict.fromkeys(
        ("import_text", "train_segmenter", "find_overlap", "count_tokens", "generate", "plan", "check"), FILE
    ),
    **{evaluation.job_name: FILE for evaluation in MODEL_EVALUATIONS.values()},
    **dict.fromkeys(
        ("import_tokenizer", "train_tokenizer", "prune_tokenizer", "extend_tokenizer"), TOKENIZER
    ),
    "compare": FILE | {"figure": Files(_pictures, recognises_own=True)},
    "artifact": {"output": Files(_endings("csv", "md", "tex", "html", "pdf", "png"))},
    "score_run": {
        "output": Files(_scores, of_a_run=SCORE_FILES),
        "tallies": Files(of_a_run=SCORE_FILES),
    },
    "convert_dataset": {"output": Folder("dataset", (*SPLIT_FILES, "report.json"), paths.DATASET)},
    "divide_documents": {"output": Folder("documents", DOCUMENT_FILES, paths.DOCUMENTS)},
    "screen_tokenizers": {"output": Folder("screening", SCREENING_FILES, paths.SCREENING)},
    "segment": {"output": Folder("sentences", ("train.txt", "heldout.txt"), paths.CORPUS)},
    "tokenize": {"output": Folder("shards", SHARD_FILES, paths.TOKENS)},
    "pretrain": {"output": Folder("pretrain", ENCODER_FILES, paths.ENCODER, "training")},
    "finetune": {"output": Folder("finetune", RUN_FILES, paths.RUN, "training")},
    "export": {"output": Folder("export", MODEL_FILES, published_by="listing")},
    "snapshot": {"output": Folder("snapshot", (), published_by="listing")},
    "init": {"folder": Study()},
    "trial": {"directory": Study()},
    "design": {"directory": Study()},
    "adapt": {"directory": Study()},
    "upgrade": {"directory": Study()},
    "unpack": {"into": Study()},
    "status": {},
    # These write only to places that goodtok chooses: under resources/, results/ or .snakemake/.
    **{name: {} for name in ("run", "clean", "together", "probe")},
    **{name: {} for name in ("fetch_file", "fetch_dump", "fetch_checkpoint")},
}


def outputs_of(command: str, given: Mapping[str, Any]) -> dict[str, Written]:
    """Those that this call has. One chunk of a step's work is a single file, and so is a GGUF."""
    declared = FILE if given.get("piece") else WRITES[command]
    if command == "export" and paths.is_gguf(given["output"]):
        declared = FILE
    return {name: written for name, written in declared.items() if given.get(name)}
