"""`goodtok design`: a study that screens tokenizers for a mixture, and gives the finalists a trial."""

import logging
from pathlib import Path

from goodtok.config.design import FINALISTS, Design
from goodtok.config.target import Target
from goodtok.corpus.mixture import Mixture, repeats
from goodtok.errors import InputError
from goodtok.files import json_digest, numbered_lines
from goodtok.paths import STUDY_CONFIG
from goodtok.screening.sizes import sampled_bytes, sizes_for
from goodtok.screening.special import require_room, roles_of, special_tokens
from goodtok.sources.named import tokenizer_path
from goodtok.starters.trial.config import Addition, Lineup, trial_config
from goodtok.starters.trial.dumps import with_dumps_extracted
from goodtok.starters.trial.survey import (
    HELDOUT_BYTES,
    Finalist,
    Request,
    require_enough,
    survey_tokenizers,
    surveyed_sample,
)
from goodtok.starters.trial.writing import check_places, line_up, summary
from goodtok.starters.twins import checkpoint_row, distinct_labels, quiet_up_to
from goodtok.starters.writer import block, has_begun, place_in, refuse_missing, write_study
from goodtok.tokenizer.causal import load_causal_tokenizer

log = logging.getLogger(__name__)

HEADING = "# Written by goodtok design, for the arguments with the digest {}.\n"
# The gates leave a text about one entry for so many of its bytes.
BYTES_PER_ENTRY = 1000
CHAT = [{"role": "user", "content": "Is it a mill?"}, {"role": "assistant", "content": "It is."}]


def prepare_design(request: Request, design: Design, folder: Path, cores: int, target: str) -> str:
    """Write the config, unless these very arguments have. Returns a summary for the user."""
    assert request.mixing
    file = folder / STUDY_CONFIG
    heading = HEADING.format(json_digest([request.digests[0], design.as_dict(), target])[:12])
    if has_begun(folder, heading, f"design --cores {cores}"):
        return f"Going on with the design in {folder}."
    check_places(request.files, folder, "results/design.*", "results/tokenizer")
    require_room(design)
    _check_template(design)
    for _, name in request.tokenizers:
        load_causal_tokenizer(tokenizer_path(name))
    with with_dumps_extracted(request.files, folder) as texts:
        mixture = Mixture(texts.read, request.mixing, HELDOUT_BYTES, request.encoding, request.field)
        for warning in repeats(mixture.division, sampled_bytes(design, Target.named(target))):
            log.warning("%s", warning)
        lineup = _lineup(request, design, mixture, target, cores) if request.minutes else None
        files = [place_in(folder, file) for file in texts.kept]
        config = trial_config(request, files, lineup, target, cores, _addition(request, design, cores))
        write_study(folder, heading + config, texts.copies)
    shares = ", ".join(f"{label} {share:.0%}" for label, share in mixture.shares.items())
    trial = f"Then the finalists get a trial, with {summary(lineup)}" if lineup else "The counts will decide."
    mixed = f" The mixture is about {shares}." * (len(mixture.shares) > 1)
    return f"Wrote {file}.{mixed} The candidates are screened first, which takes a few minutes. {trial}"


def read_template(file: Path) -> str:
    """As transformers reads a chat_template.jinja."""
    refuse_missing([file])
    if file.suffix.lower() == ".json":
        raise InputError(f"--chat-template {file}: save the text of its chat_template as a .jinja file")
    return "\n".join(line for _, line in numbered_lines(file))


def _check_template(design: Design) -> None:
    if design.chat_template is None:
        return
    import tokenizers
    from transformers import PreTrainedTokenizerFast

    empty = tokenizers.Tokenizer(tokenizers.models.BPE())
    plain = PreTrainedTokenizerFast(tokenizer_object=empty, **roles_of(special_tokens(design)))
    try:
        written = plain.apply_chat_template(CHAT, chat_template=design.chat_template or " ", tokenize=False)
    except Exception as error:  # A template may raise anything.
        line = f" in line {error.lineno}" if hasattr(error, "lineno") else ""
        raise InputError(f"--chat-template fails{line} on a question and its answer: {error}") from None
    if not all(turn["content"] in written for turn in CHAT):
        raise InputError(
            "--chat-template does not write the content of the messages; is it a Jinja template?"
        )


def _lineup(request: Request, design: Design, mixture: Mixture, target: str, cores: int) -> Lineup | None:
    """The finalists are not known yet, so a BPE of their likely size stands in for each."""
    try:
        require_enough(text := mixture.division)
    except InputError:
        log.warning("There is too little text for a trial, so no model is trained.")
        return None
    sizes = sizes_for(design, Target.named(target))
    likely = design.size or min(sizes[len(sizes) // 2], max(512, text.training_bytes // BYTES_PER_ENTRY))
    with quiet_up_to(logging.WARNING):
        found, refusals = survey_tokenizers(
            request._replace(sizes=[likely] * FINALISTS), text, surveyed_sample(mixture)
        )
    finalists = [
        one._replace(label=f"Finalist {place}", origin=Finalist(place))
        for place, one in enumerate(found[-FINALISTS:], 1)
    ]
    return line_up(
        request, text, finalists + found[:-FINALISTS], refusals, target, cores, 60 * request.minutes
    )


def _addition(request: Request, design: Design, cores: int) -> Addition:
    labels = distinct_labels([label for label, _ in request.tokenizers])
    names = [f"rival{number}" for number in range(1, len(labels) + 1)]
    return Addition(
        "design",
        f"\ndesign:{block(design.changed({'rivals': names}).as_dict(), 2)}\n",
        {name: {"label": label, "checkpoint": name} for name, label in zip(names, labels, strict=True)},
        {name: checkpoint_row(given) for name, (_, given) in zip(names, request.tokenizers, strict=True)},
        cores,
    )
