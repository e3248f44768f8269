"""Where the files of a study lie, relative to its folder."""

import fnmatch
from collections.abc import Collection
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow/Snakefile").exists() else PACKAGE.parents[1]
# For another workflow's `module`.
SNAKEFILE = str(WORKFLOW / "Snakefile")

# In the study's folder. It is read after the defaults and before any --configfile.
STUDY_CONFIG = "goodtok.yaml"
CORPUS = "results/corpora/{language}"
# They are deleted once they are joined.
CORPUS_CHUNKS = f"{CORPUS}/pieces/"
PARAGRAPHS_CHUNK, SENTENCES_CHUNK = CORPUS_CHUNKS + "{piece}.txt", CORPUS_CHUNKS + "{piece}.jsonl"
# The corpus as it was written.
DOCUMENTS = "results/documents/{language}"
SEGMENTER = "results/segmenters/{segmenter}.udpipe"
TOKENIZER = "results/tokenizers/{language}/{tokenizer}"
TOKENIZER_METRICS = "results/tokenizer_metrics/{language}/{tokenizer}.json"
TOKENS = "results/tokens/{language}/{tokenizer}"
# The tokenizer's held-out tokens, and its bigram table's score after so many bytes of training text.
COUNTS = "results/counts/{language}/{tokenizer}/{bytes}.json"
# A design's candidates. The excerpts quote the text, and so stay out of packs.
SCREENING = "results/screening/{language}"
CANDIDATES, EXCERPTS, FINALIST = "candidates.json", "excerpts.json", "finalist-{place}"
ENCODER = "results/encoders/{language}/{model}"
# How fast a causal model generates, and its answers to a few prompts.
GENERATION = "results/generation/{language}/{model}.json"
DATASET = "results/datasets/{language}/{task}"
# How many of a task's test examples are in the language's corpus.
OVERLAP = "results/overlap/{language}/{task}.json"
RUN = "results/runs/{language}/{model}/{task}/seed{seed}"
# In the folder of a run or an encoder: digests of the config under which it was made.
SETUP = "setup.json"
# In the folder of a run: what its scores must be read with.
CHECKS = "checks.json"
# In the folder of a run: its points on the words that the train split lacks.
UNSEEN = "unseen.json"
# The catalog rows that packs brought into a study with a config of its own. They are read before that config.
PACKS_CONFIG = "packs.yaml"
RECORDED_CONFIG = "results/config.json"
# What an older study was made with.
UPGRADE = "results/upgrade.json"
# The description of each pack that was unpacked here.
PACKS = "results/packs"
# Where an unpacked study looks for the files that were its sender's own.
PACKED_INPUTS = "inputs"
STAMPS = "results/stamps"
STATES = "results/states"
# What autotuning found, in a file for each kind of GPU and version of torch.
SPEEDUPS = "results/speedups"
# In a state's folder: the outputs that it was asked for, and how its corpus was extracted.
REQUESTS, EXTRACTION = "requests.json", "extraction.json"
# Not resources/ itself, where Snakemake may delete what it takes for its own output.
MANUAL = "resources/manual"
# In an encoder's folder. With adapter_config.json at its top, transformers would take it for a PEFT model.
OWN_ADAPTER = "adapter"
# SentencePiece's or tiktoken's own.
FOREIGN_FILES = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "spm.model", "tiktoken.model")
# The ways in which a folder may hold a tokenizer. The first that it has counts.
TOKENIZER_FILES = (("vocab.txt",), ("tokenizer.json",), ("vocab.json", "merges.txt"), *zip(FOREIGN_FILES))
# Patterns for the files of Mistral and Qwen, which count only in a folder that has none of those.
MAKERS_FILES = ("tekken*.json", "*.tiktoken", "*.model.v*")
# These too have a say in how a folder's tokenizer splits text.
TOKENIZER_EXTRAS = ("tokenizer_config.json", "added_tokens.json", "special_tokens_map.json")
# A study's stamps digest these, so a new name here would make every folder that has it look changed.
TOKENIZER_PARTS = (*(name for names in TOKENIZER_FILES for name in names), *TOKENIZER_EXTRAS)
CHAT_TEMPLATES = ("chat_template.jinja", "chat_template.json")
GENERATION_CONFIG = "generation_config.json"
# A large checkpoint's weights lie in several files, which an index lists.
WEIGHT_INDEX, WEIGHT_SHARDS = "model.safetensors.index.json", "model*-of-*.safetensors"
HUB_FOLDERS = {"tokenizer": "vocab", "weights": "models"}


def tokenizer_files(available: Collection[str]) -> tuple[str, ...]:
    """Of a folder's file names, those that its tokenizer is read from. The first is the vocabulary."""
    usual = (names for names in TOKENIZER_FILES if names[0] in available)
    makers = (fnmatch.filter(available, pattern) for pattern in MAKERS_FILES)
    return next(usual, None) or next(((found[0],) for found in makers if len(found) == 1), ())


def is_gguf(output: Path) -> bool:
    return output.suffix.lower() == ".gguf"


def dataset_report(language: str, task: str) -> str:
    return f"{DATASET.format(language=language, task=task)}/report.json"


def stamp_file(output: str) -> Path:
    return Path(STAMPS, f"{output.removeprefix('results/')}.json")


def declared_output(file: str) -> str:
    """The file, or the folder around it if a rule makes that folder as a whole."""
    wholes = tuple(pattern.split("{")[0] for pattern in (TOKENIZER, ENCODER, DATASET, SCREENING))
    return file.rpartition("/")[0] if file.startswith(wholes) else file


def hub_folder(hub_id: str, part: str) -> str:
    return f"{HUB_FOLDERS[part]}/{hub_id.split('/')[-1]}"


def dump_name(wiki: str, version: str) -> str:
    return f"{wiki}-{version}-pages-articles.xml.bz2"
