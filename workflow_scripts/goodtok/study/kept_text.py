"""A study goes on with the extraction that it has pretrained on, unless its config names one."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from goodtok import paths
from goodtok.config.catalog import Catalog
from goodtok.files import read_json

log = logging.getLogger(__name__)


def kept_corpora(catalog: Catalog) -> Iterator[str]:
    """Those that name no extraction, and whose language was last pretrained on WikiExtractor's exact text."""
    last = _last_extractions()
    for code, language in catalog.languages.items():
        row = catalog.corpora.get(name := language.corpus or "")
        if row and not (row.extraction or row.text) and last.get(code) == "wikiextractor":
            _announce(code)
            yield name


@cache
def _announce(language: str) -> None:
    log.warning(
        "The models of %s were pretrained on WikiExtractor's exact text, so the study keeps it. In that"
        " corpus's config, `extraction: wikiextractor` ends this notice, and `extraction: corrected`"
        " pretrains them again on the corrected text.",
        language,
    )


def _last_extractions() -> dict[str, str]:
    """By language. Whatever does not name its extraction is from a release that had only WikiExtractor's."""
    encoders = paths.ENCODER.format(language="*", model="*")
    found = [
        (0.0, file.parts[-3], "wikiextractor")
        for file in Path().glob(f"{encoders}/provenance.json")
        if not paths.stamp_file(str(file.parent)).exists()
    ]
    for requests in Path(paths.STATES).glob(f"pretrain-*/{paths.REQUESTS}"):
        named = requests.with_name(paths.EXTRACTION)
        extraction = read_json(named) if named.exists() else "wikiextractor"
        outputs = ((Path(output), time) for output, time in read_json(requests).items())
        found += [
            (time, output.parent.name, extraction) for output, time in outputs if output.match(encoders)
        ]
    return {language: extraction for _, language, extraction in sorted(found)}
