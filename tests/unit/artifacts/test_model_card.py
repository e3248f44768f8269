"""A card says what the model really saw, and a user's text stays text in it and in a pack's README."""

import hashlib
import json
import shlex
import shutil
from contextlib import chdir
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import DEMO_DATA, HOSTILE, goodtok, study, tiny_study, write

from goodtok.artifacts.model_card import NOT_KNOWN, model_card
from goodtok.formats.markdown import markdown_text
from goodtok.packs.crate import readme
from goodtok.study.config import merge
from goodtok.study.downloads import Downloads
from goodtok.study.job import with_upstream
from goodtok.study.jobs import Jobs
from goodtok.study.made_from import completed, from_config, made_from_option
from goodtok.study.runs import TrainedFolder
from goodtok.study.stages import PRETRAINING
from goodtok.study.stamps import stamped_command

ENCODER, RUN = "results/encoders/xx/monomodel-monotok", "results/runs/xx/monomodel-monotok/sa/seed1"
DUMP = tiny_study.FILES[0]
MARKUP = ["<script>alert(1)</script>", "a\n\n# Heading\n[link](x) ![i](y)", "- a", "1. a", "---", HOSTILE]


def language(**keys):
    return {"catalog": {"languages": {"xx": keys}}}


def reviews(licence, folder="data"):
    source = {"local": folder, "licence": licence}
    return language(datasets={"sa": {"source": source, "train": "reviews.csv"}})


FIRST = reviews(HOSTILE) | {"notice": "First notice.", "keep_out_of_corpus": ["sa"]}
CHANGES = {
    "another corpus": language(corpus={"dump": "other/new.xml"}),
    "a dataset of the same name": reviews("MIT", "other"),
    "a dataset that is not there": reviews("MIT", "nowhere"),
    "another tokenizer": {"catalog": {"tokenizers": {"trained": {"train": {"size": 150}}}}},
    "another recipe": {"recipes": {"pretraining": {"scratch": {"batch": 8}}}},
    "a config that does not load": {"no_such_key": 1},
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with chdir(tiny_study.start(tmp_path_factory.mktemp("study"), FIRST)):
        jobs = Jobs(study(Path("goodtok.yaml").absolute()))
        downloads, waiting = (
            Downloads(jobs),
            with_upstream([jobs.writer_of(f"{RUN}/predictions")]),
        )
        while ready := [job for job in waiting if not {*job.earlier()} & {*waiting}]:
            goodtok(*shlex.split(f"{stamped_command(ready[0])} {made_from_option(ready[0], downloads)}"))
            waiting.remove(ready[0])
        write(Path("other/new.xml"), (DEMO_DATA / DUMP).read_text().replace("a", "e"))
        write(Path("other/reviews.csv"), (DEMO_DATA / "reviews.csv").read_text().replace("a", "e"))
        return Path.cwd()


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "study")


def card(model, transformers_class="AutoModel"):
    return model_card(TrainedFolder(model), transformers_class, {"objective": "masked"})


def inputs(text):
    """The cells of the card's table of inputs, as a reader sees them."""
    section = text.partition("## Data and licences")[2].partition("\n## ")[0]
    tokens = MarkdownIt().enable("table").parse(section)
    cells = ["".join(part.content for part in token.children) for token in tokens if token.type == "inline"]
    return {cells[start]: cells[start + 1 : start + 5] for start in range(5, len(cells) - 1, 5)}


def checksum(name):
    return hashlib.sha256((DEMO_DATA / name).read_bytes()).hexdigest()[:20]


def forget_records(folder):
    for file in (folder / ENCODER / "provenance.json", folder / RUN / "provenance.json"):
        provenance = json.loads(file.read_text())
        del provenance["made_from"]
        write(file, json.dumps(provenance))


def test_a_card_names_each_input_with_its_use(folder):
    text = {DUMP: ["Pretraining text, tokenizer", "A local file", "not stated", checksum(DUMP)]}
    rest = ["A local file", HOSTILE, checksum("reviews.csv")]
    assert inputs(card(folder / RUN)) == text | {"reviews.csv": ["Fine-tuning data", *rest]}
    kept_out = ["Only to prepare the text or to set a size", *rest]
    assert inputs(card(folder / ENCODER)) == text | {"reviews.csv": kept_out}
    assert str(folder.parent.parent) not in (folder / RUN / "provenance.json").read_text()


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_config_changes_no_card(folder, change):
    before = [card(folder / model) for model in (ENCODER, RUN)]
    tiny_study.configure(folder, merge(FIRST, CHANGES[change]) | {"notice": "Second notice."})
    assert [card(folder / model) for model in (ENCODER, RUN)] == before and "First notice." in before[0]
    forget_records(folder)
    for model in (ENCODER, RUN):
        assert NOT_KNOWN in card(folder / model) and "notice" not in card(folder / model)


def test_a_model_takes_its_record_with_it(folder, tmp_path):
    moved = shutil.copytree(folder / ENCODER, tmp_path / "mine")
    assert inputs(card(moved)) == inputs(card(folder / ENCODER)) != {}


def test_a_base_model_is_named_and_a_thousand_files_share_a_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = {"text": [str(tmp_path / f"{number}.txt") for number in range(1000)]}
    jobs = Jobs(study(languages=["tr"], catalog={"languages": {"tr": {"corpus": corpus}}}))
    job, downloads = jobs.of(PRETRAINING, "tr", "mbertmodel-monotok"), Downloads(jobs)
    found = {given["uses"][0]: given for given in completed(from_config(job, downloads))["inputs"]}
    assert found["pretraining text"]["name"] == "0.txt, 1.txt, 2.txt and 997 more"
    base = "https://huggingface.co/google-bert/bert-base-multilingual-cased/tree/main"
    assert found["starting weights"]["address"] == base and len(made_from_option(job, downloads)) < 10_000


def test_a_card_loads_an_adapter_by_the_documented_name(trained):
    assert "from goodtok.encoder.loading import load_masked_lm" in card(trained / ENCODER, None)


def test_a_corrected_licence_reaches_the_card(folder):
    tiny_study.configure(folder, merge(FIRST, reviews("MIT")))
    assert inputs(card(folder / RUN))["reviews.csv"][2] == "MIT"


@pytest.mark.parametrize("doubt", ["a stamp is lost", "the corpus is edited"])
def test_without_a_record_only_a_proven_config_counts(folder, doubt):
    before = card(folder / RUN)
    forget_records(folder)
    assert card(folder / RUN) == before
    if doubt == "a stamp is lost":
        (folder / "results/stamps/corpora/xx/paragraphs.txt.json").unlink()
    else:
        shutil.copy(folder / "other/new.xml", folder / "data" / DUMP)
    assert NOT_KNOWN in card(folder / RUN)


@pytest.mark.parametrize("text", MARKUP)
def test_a_notice_and_a_licence_stay_text(text):
    def paragraphs(page):
        tokens = MarkdownIt().enable("table").parse(page)
        return [
            "".join(part.content if part.type == "text" else "MARKUP" for part in token.children)
            for before, token in pairwise(tokens)
            if before.type == "paragraph_open" and before.level == 0
        ]

    shown, found = " ".join(text.split()), paragraphs(readme(text, text, []))
    assert (found[0], found[-1]) == (shown, f"Licence: {shown}")
    assert paragraphs(markdown_text(text)) == [shown]
