"""What kind of file holds a text: its name says so, or else its first lines."""

import json
import re
from pathlib import PurePath
from typing import Any, Literal

from goodtok.archives import content_suffix

Kind = Literal["lines", "whole", "table", "json", "columnar", "conllu"]

# .el, .sl, .sv and their like are left out, since corpora are named by their language.
SOURCE_SUFFIXES = (
    "ada adb ads asm astro awk bash bat bzl c c++ cc cfg cjs cl clj cljc cljs cmake cmd cob coffee conf cpp"
    " cs csh css cts cu cuh cxx d dart diff dockerfile elm erl ex exs f f03 f77 f90 f95 fish fs fsi fsx gd"
    " glsl go gql gradle graphql groovy h h++ hcl hh hlsl hpp hrl hs hxx ini ipynb java jl js json5 jsonc jsx"
    " kt kts lean less lisp lua m mak mjs mk ml mli mm mojo mts nim nix pas patch php pl pm properties proto"
    " ps1 psm1 pxd py pyi pyw pyx r rake rb rkt rs s sas sass scala scm scss sh smk sol sql svelte svh swift"
    " tcl tf toml ts tsx v vb vbs vhd vhdl vim vue wgsl yaml yml zig zsh"
)
MARKUP_SUFFIXES = (
    "adoc asciidoc bib cls ejs erb hbs htm html j2 jinja jinja2 jsp latex markdown md mdx org qmd rmd rst sty"
    " svg tex textile typ xaml xhtml xml xsd xsl xslt"
)
SOURCE_NAMES = ("makefile", "dockerfile", "snakefile", "gemfile", "rakefile", "justfile", "cmakelists.txt")
KIND_OF_SUFFIX: dict[str, Kind] = {
    **{f".{suffix}": "whole" for suffix in f"{SOURCE_SUFFIXES} {MARKUP_SUFFIXES}".split()},
    ".csv": "table",
    ".tsv": "table",
    ".tab": "table",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".parquet": "columnar",
    ".arrow": "columnar",
    ".conllu": "conllu",
}
# One side of a parallel corpus, such as europarl-v7.cs-en.cs, which is Czech and no C#.
LANGUAGE_PAIR = re.compile(r"\b([a-z]{2})-([a-z]{2})\.(\1|\2)(\.\w+)?$")
STRING = r'"(?:[^"\\\n]|\\.)*+"'
JSON_START = re.compile(rf"\s*(\[\s*\{{\s*{STRING}\s*:|\{{\s*\n\s*{STRING}\s*:|\[\s*{STRING}\s*,\s*{STRING})")
OBJECT_START = re.compile(rf"\s*\{{\s*{STRING}\s*:")
WORD_LINE = re.compile(r'"?\d+([-.]\d+)?"?(\t[^\t]*){5,}')


def kind_by_name(name: str) -> Kind | None:
    name = PurePath(name).name.lower()
    if LANGUAGE_PAIR.search(name):
        return None
    return "whole" if name in SOURCE_NAMES else KIND_OF_SUFFIX.get(content_suffix(name))


def is_json(sample: list[str]) -> bool:
    """A line of prose may begin with a brace, or even be a whole object."""
    lines = [line for line in sample if line.strip()]
    objects = [line for line in lines if OBJECT_START.match(line)]
    if 2 * len(objects) > len(lines) and any(map(_is_object, objects)):
        return True
    return bool(JSON_START.match("".join(lines[:10])))


def is_json_lines(sample: list[str], name: str) -> bool:
    """Of a file of JSON. One line alone may also be an object that wraps the records."""
    lines = [line.strip() for line in sample if line.strip()]
    if not lines or lines[0] in ("{", "["):
        return False
    if len(lines) == 1 and content_suffix(name) not in (".jsonl", ".ndjson"):
        return False
    if lines[0].startswith("["):
        return _is_chat(lines[0])
    return len(lines) == 1 or _is_object(lines[0]) or _is_object(lines[1])


def _is_object(line: str) -> bool:
    return line.lstrip().startswith("{") and bool(_parsed(line))


def _is_chat(line: str) -> bool:
    turns = _parsed(line)
    return bool(turns) and all(isinstance(turn, dict) and turn.keys() & {"role", "from"} for turn in turns)


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None


def is_treebank(sample: list[str], tabs: int | None = None) -> bool:
    """Whether most lines are a word's number and many columns, or just as many as `tabs` separate."""
    lines = [line for line in sample if line.strip() and not line.startswith(("#", '"#'))]
    words = [line for line in lines if WORD_LINE.fullmatch(line) and tabs in (None, line.count("\t"))]
    return 2 * len(words) > len(lines)
