"""How a pack describes itself: as an RO-Crate 1.2 for programs, and in a README for people."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from goodtok import paper
from goodtok.config.schema import Config
from goodtok.formats.markdown import markdown_text
from goodtok.packs.contents import CONFIG, CRATE, MANIFEST, README
from goodtok.study.origins import Origin
from goodtok.version import __version__

PROFILE = "https://w3id.org/ro/crate/1.2"


def summary(config: Config, runs: str) -> str:
    languages = ", ".join(config.languages)
    text = (
        f"Results of a goodtok study, which follows {paper.CITATION}: {runs}, in the languages {languages}."
    )
    return f"{text} {config.notice}" if config.notice else text


def crate(
    description: str, licence: str, files: dict[str, dict[str, Any]], inputs: list[Origin]
) -> dict[str, Any]:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    parts = [
        {
            "@id": quote(name),
            "@type": "File",
            "name": name,
            "contentSize": str(facts["bytes"]),
            "sha256": facts["sha256"],
        }
        for name, facts in files.items()
    ]
    parts.append({"@id": MANIFEST, "@type": "File", "name": "The format version, the jobs and all checksums"})
    used = [_input(origin, number) for number, origin in enumerate(inputs, 1)]
    root = {"@id": "./", "@type": "Dataset", "name": "Results of a goodtok study", "description": description}
    root_links = {"hasPart": _links(parts), "isBasedOn": _links(used), "mentions": {"@id": "#run"}}
    run = {
        "@id": "#run",
        "@type": "CreateAction",
        "name": f"goodtok run, with the settings in {CONFIG}",
        "endTime": now,
    }
    run_links = {
        "instrument": {"@id": "#goodtok"},
        "object": _links([{"@id": CONFIG}, *used]),
        "result": {"@id": "./"},
    }
    graph = [
        {"@id": CRATE, "@type": "CreativeWork", "about": {"@id": "./"}, "conformsTo": {"@id": PROFILE}},
        {**root, "datePublished": now, "license": licence, **root_links},
        {**run, **run_links},
        {"@id": "#goodtok", "@type": "SoftwareApplication", "name": "goodtok", "version": __version__},
    ]
    return {"@context": f"{PROFILE}/context", "@graph": [*graph, *parts, *used]}


def readme(description: str, licence: str, extras: list[str]) -> str:
    text = (
        "Its predictions hold the text of the dev and test sets."
        if "predictions" in extras
        else "It holds no text of a corpus or a dataset."
    )
    weights = "It holds the weights that the study kept." if "weights" in extras else "It holds no weights."
    return f"""# Results of a goodtok study

{markdown_text(description)}

With goodtok {__version__} or later, these commands rebuild a table or a figure.
They need no network, data or GPU.

    goodtok unpack THIS_FILE.zip --into study
    cd study && goodtok run scores --cores 1

If some runs had not finished, the target `snapshot` builds everything with gaps.

{text} {weights}

| File | Holds |
|---|---|
| `{CONFIG}` | Every setting of the study |
| `results/` | Scores, curves and vocabularies. A `provenance.json` says how a model was trained |
| `{CRATE}` | Each input's address, checksum and licence |
| `{MANIFEST}` | The pack's format version, and the checksum of each file, this {README} included |

Licence: {markdown_text(licence)}
"""


def _input(origin: Origin, number: int) -> dict[str, Any]:
    entity: dict[str, Any] = {"@id": f"#input-{number}", "@type": "CreativeWork"}
    entity |= {"name": origin.name, "license": origin.licence}
    if origin.address and origin.address.startswith(("http://", "https://")):
        entity["url"] = origin.address
    else:
        entity["description"] = origin.address or "A file of the study's authors, with no stated address."
    if origin.sha256:
        entity["identifier"] = [f"sha256:{digest} {name}" for name, digest in origin.sha256.items()]
    return entity


def _links(entities: list[dict[str, Any]]) -> list[dict[str, str]]:
    return [{"@id": entity["@id"]} for entity in entities]
