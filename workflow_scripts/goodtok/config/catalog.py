"""The named rows that describe a study: inputs, tokenizers, models and languages."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from goodtok.config.base import Id, InnerPath, Settings, as_list
from goodtok.config.datasets import Dataset, Encoding
from goodtok.config.design import FINALISTS
from goodtok.config.mixture import Mixing, with_labels
from goodtok.config.recipes import Equal, LanguageRecipes, Overrides

DUMP_VERSION = re.compile(r"latest|\d{8}")
# The share of a corpus's characters that a trained or shrunk vocabulary knows.
COVERAGE = 0.9999
HELDOUT_BYTES = 2**20
# The only release whose jobs differ from today's.
FIRST_RELEASE = "0.1.0"
# A cut must leave room for any character, and for a word or two.
MIN_CUT_BYTES = 6
COMPRESSIONS = {".gz", ".bz2", ".xz"}

Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Extraction = Literal["corrected", "wikiextractor"]
Colour = Annotated[str, StringConstraints(pattern="^#[0-9A-Fa-f]{6}$")]


class Source(Settings):
    """A folder of files: the user's own (`local`), or a `folder` of resources/ filled from `url`."""

    local: str | None = None
    folder: InnerPath | None = None
    url: str | None = None
    archive_url: str | None = None
    remote_names: dict[str, str] = Field(default_factory=dict)
    # Where a person gets the files, if no program may.
    manual: str | None = None
    licence: str | None = None
    sha256: dict[str, Sha256] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_of("local", "folder")
        if self.url and not self.licence:
            raise ValueError("a source with a url needs a licence; write 'none stated' if it has none")
        return self

    def url_of(self, file: str) -> str | None:
        return f"{self.url.rstrip('/')}/{quote(self.remote_names.get(file, file))}" if self.url else None

    def packed_name(self, file: str) -> str:
        """Its name with the compression that it is downloaded in."""
        own, remote = (PurePosixPath(name).suffix for name in (file, self.remote_names.get(file, file)))
        return file.removesuffix(own) + remote if COMPRESSIONS.issuperset((own, remote)) else file


class Checkpoint(Settings):
    """An existing encoder with its tokenizer, or only a tokenizer."""

    hub: Annotated[str, StringConstraints(pattern=r"^(\w[\w.-]*/)?\w[\w.-]*$")] | None = None
    local: str | None = None
    revision: str = "main"
    licence: str | None = None
    lowercase: bool | None = None
    mecab_characters: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_of("hub", "local")
        return self


class LanguageAdapter(Settings):
    """A zip file or a folder in AdapterHub's format."""

    source: Id
    file: InnerPath


class Segmenter(Settings):
    """A UDPipe model: a file of a source, or one trained on a treebank."""

    source: Id | None = None
    file: InnerPath | None = None
    treebank: Id | None = None
    epochs: PositiveInt = 20

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_of("file", "treebank")
        if self.file and not self.source:
            raise ValueError("file needs the source that holds it")
        return self


class ArticleFilter(Settings):
    """Bounds on an article. Shares are of its characters, spaces included."""

    language: str
    alphabet: Annotated[str, StringConstraints(min_length=1)]
    min_sentences: NonNegativeInt = 3
    max_sentences: PositiveInt = 1000
    min_tokens: NonNegativeInt = 20
    max_tokens: PositiveInt = 10_000
    min_words: NonNegativeInt = 30
    min_words_per_sentence: float = 4
    max_wordless_sentences: float = 0.2
    max_uppercase: float = 0.1
    max_digits: float = 0.075
    max_punctuation: float = 0.075
    max_foreign_letters: float = 0.02


class Corpus(Mixing):
    """A Wikipedia dump: `dump` is latest, a date or a local file, unless `file` names one of `source`.

    Or `text`: files of `source` that hold a document on each line.
    """

    wiki: Id | None = None
    dump: str = "latest"
    source: Id = "wikimedia"
    file: InnerPath | None = None
    text: Annotated[list[InnerPath], BeforeValidator(as_list)] = Field(default_factory=list)
    encoding: Encoding = "utf-8"
    text_field: str | None = None
    segmenter: Id | None = None
    footnotes: bool = True
    # Unset, it is corrected, except where an older study's record says otherwise.
    extraction: Extraction | None = None
    filter: ArticleFilter | None = None
    # Left at this default, it is at most a tenth of the corpus.
    heldout_bytes: PositiveInt = HELDOUT_BYTES
    # Of each source of a mixture, only excerpts of about so many bytes in all are scored.
    scored_bytes: PositiveInt | None = None
    # Models and tokenizers get a random sample of about this size, except in the paper's own study.
    sample_bytes: PositiveInt | None = None
    # What causal ones take for a document in a dump.
    documents: Literal["articles", "paragraphs"] = "articles"

    @model_validator(mode="before")
    @classmethod
    def _list_files(cls, values: Any) -> Any:
        return with_labels(values)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.labels and len(self.labels) != len(self.text):
            raise ValueError("a mixture needs a label for each file, as in text: {English: en.txt}")
        if self.scored_bytes and not self.labels:
            raise ValueError("scored_bytes goes with a mixture, as in text: {English: en.txt}")
        if self.from_wikimedia and not self.wiki:
            raise ValueError(f"dump {self.dump!r} needs the wiki's name, such as wiki: trwiki")
        if self.text and (self.file or self.wiki or self.dump != "latest" or self.source == "wikimedia"):
            raise ValueError("text needs the source that holds it, and goes with none of wiki, dump and file")
        return self

    @property
    def mixing(self) -> Mixing | None:
        return Mixing(labels=self.labels, weights=self.weights) if self.labels else None

    @property
    def from_wikimedia(self) -> bool:
        return not (self.file or self.text) and DUMP_VERSION.fullmatch(self.dump) is not None


class TokenizerTraining(Settings):
    size: PositiveInt
    family: Literal["wordpiece", "bpe", "byte-bpe", "unigram"] = "wordpiece"
    lowercase: bool = False
    coverage: Annotated[float, Field(gt=0, le=1)] = COVERAGE
    # Distinct words. The trainer needs about 1.4 kB for each.
    max_words: PositiveInt = 1_000_000
    # For byte-bpe: GPT-2's pattern. Unset, it is used only where an older study's record says so.
    cut_at_marks: bool | None = None

    @property
    def keeps_marks(self) -> bool:
        """Whether it is a byte-bpe with our own pattern."""
        return self.family == "byte-bpe" and not self.cut_at_marks


class Tokenizer(Settings):
    """A checkpoint's vocabulary, another row pruned, extended or resized, or one trained on the corpus."""

    label: str | None = None
    colour: Colour | None = None
    checkpoint: Id | None = None
    # The row to use in a language that has no such checkpoint.
    otherwise: Id | None = None
    prune: Id | None = None
    extend: Id | None = None
    resize: Id | None = None
    size: PositiveInt | None = None
    # With `extend`, in place of `size`: the number of new entries.
    add: PositiveInt | None = None
    # With `extend`: the sources of the mixture that the new entries are learnt from. Unset, all.
    for_sources: Annotated[list[str], BeforeValidator(as_list)] = Field(default_factory=list)
    keep_first: NonNegativeInt = 0
    # With `prune`: the tasks whose train split counts as text too.
    keep_for: Annotated[list[Id], BeforeValidator(as_list)] = Field(default_factory=list)
    train: TokenizerTraining | None = None
    # With `train`: the row whose number of entries it takes in place of its own `size`.
    same_size_as: Id | None = None
    # Its place among those that the study's `design` has screened.
    finalist: Annotated[int, Field(ge=1, le=FINALISTS)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_of("checkpoint", "prune", "extend", "resize", "train", "finalist")
        if self.extend:
            self.require_one_of("add", "size")
        elif self.add or self.for_sources:
            raise ValueError(f"{'add' if self.add else 'for_sources'} goes with extend")
        elif (self.resize and not self.size) or (self.size and not (self.prune or self.resize)):
            raise ValueError("size goes with prune or resize, and resize needs it")
        if self.keep_for and not self.prune:
            raise ValueError("keep_for goes with prune")
        if self.same_size_as and not self.train:
            raise ValueError("same_size_as goes with train")
        return self

    @property
    def bases(self) -> dict[str, str]:
        """The row that it is made from, if any, by its key."""
        return {key: name for key in ("prune", "extend", "same_size_as") if (name := getattr(self, key))}


class Model(Settings):
    """Weights start from a `checkpoint`, from another row (`parent`) or at random (`architecture`)."""

    label: str | None = None
    colour: Colour | None = None
    group: Literal["baseline", "pretrained", "adapter"] = "pretrained"
    pair: Id | None = None
    checkpoint: Id | None = None
    parent: Id | None = None
    architecture: Id | None = None
    tokenizer: Id
    pretraining: Id | None = None
    # How this row departs from its recipe: other values, a factor on the steps, and a tokenizer whose
    # text it must see in place of the same number of tokens.
    changes: Overrides = Field(default_factory=dict)
    budget: PositiveFloat = 1
    same_text_as: Id | None = None
    # What it gets as much of as the first of its pair. Unset, that is its objective's default.
    equal: Equal | None = None
    # Added to its pretraining seed, so that two rows that are otherwise the same are different runs.
    seed_offset: NonNegativeInt = 0
    # Of a row that `budget` or `vary` made: its origin, and the label that all its pretraining seeds share.
    variation_of: Id | None = None
    replicates: str | None = None
    # The row whose verdict this one checks at a smaller size.
    smaller_twin_of: Id | None = None
    language_adapter: Id | None = None
    tuning: Id | None = None
    tasks: list[Id] | None = None
    # Finished weights with their vocabulary, by language. There, nothing is pretrained.
    released: dict[Id, Checkpoint] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_of("checkpoint", "parent", "architecture")
        if self.is_untrained and (self.pair or self.language_adapter):
            raise ValueError(
                "a model that starts from an architecture needs a pretraining recipe. Without one, it shows"
                " what the twins get from theirs, and has no pair and no language_adapter"
            )
        if self.equal and (self.same_text_as or not self.pair):
            raise ValueError("equal goes with pair, and not with same_text_as")
        return self

    @property
    def is_untrained(self) -> bool:
        """Whether it is fine-tuned from random weights."""
        return bool(self.architecture and not self.pretraining)


class Language(Settings):
    """`checkpoints`, `tokenizers` and `adapters` say which row a name stands for in this language."""

    name: str
    family: str | None = None
    models: list[Id] | None = None
    corpus: Id | None = None
    treebanks: list[Id] = Field(default_factory=list)
    datasets: dict[Id, Id] = Field(default_factory=dict)
    checkpoints: dict[Id, Id] = Field(default_factory=dict)
    tokenizers: dict[Id, Id] = Field(default_factory=dict)
    adapters: dict[Id, Id] = Field(default_factory=dict)
    qa_scorer: Literal["squad", "korquad", "wordpiece"] = "squad"
    # The checkpoint whose vocabulary the wordpiece scorer uses.
    qa_vocabulary: Id | None = None
    # By baseline, the words in this language that it was pretrained on.
    pretraining_words: dict[Id, PositiveInt] = Field(default_factory=dict)
    recipes: LanguageRecipes = LanguageRecipes()
    # For bits per byte: other languages whose held-out text they are scored on, and the longest stretch of
    # text that is scored at once. Unset, that is as much as fits every model.
    also_scored_on: Annotated[list[Id], BeforeValidator(as_list)] = Field(default_factory=list)
    cut_bytes: Annotated[int, Field(ge=MIN_CUT_BYTES)] | None = None
    # Whether its steps keep the paper's flaws. Unset, only those do whose data and recipe are the paper's.
    as_in_paper: bool | None = None
    # Set by study/upgrade.py: the older release whose results it keeps.
    made_with: Literal["0.1.0"] | None = None


class Catalog(Settings):
    languages: dict[Id, Language]
    models: dict[Id, Model]
    tokenizers: dict[Id, Tokenizer]
    checkpoints: dict[Id, Checkpoint]
    adapters: dict[Id, LanguageAdapter]
    corpora: dict[Id, Corpus]
    segmenters: dict[Id, Segmenter]
    datasets: dict[Id, Dataset]
    sources: dict[Id, Source]
