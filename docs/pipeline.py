"""Draw docs/pipeline.svg from Snakemake's rule graph of the paper's study. It needs Graphviz's `dot`."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
# What each rule makes.
PRODUCTS = {
    "fetch_dump": "Wikipedia dumps",
    "fetch_file": "task data, treebanks,\\nUDPipe models",
    "fetch_checkpoint": "existing models",
    "extract_dump": "paragraphs",
    "segment_corpus": "sentences",
    "import_tokenizer": "existing tokenizers",
    "make_tokenizer": "trained and pruned\\ntokenizers",
    "measure_tokenizer": "tokenizer metrics",
    "tokenize_corpus": "token shards",
    "pretrain_model": "encoders",
    "convert_dataset": "datasets",
    "find_overlap": "test examples\\nin the corpus",
    "finetune_model": "predictions",
    "score_run": "scores",
    "artifacts": "tables and figures",
}
SHOWN_AS = {"extract_piece": "extract_dump", "segment_piece": "segment_corpus"}
SHOWN_AS |= dict.fromkeys(("write_table", "write_page", "draw_figure", "export_csv"), "artifacts")
TRAINING = ("pretrain_model", "finetune_model")


def rule_edges() -> set[tuple[str, str]]:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "snakemake", "--rulegraph", "--directory", folder]
        graph = subprocess.check_output(
            [*command, "--config", "languages=[tr]", "seeds=[1]"], cwd=ROOT, text=True
        )
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    names = {number: SHOWN_AS.get(rule, rule) for number, rule in rules.items()}
    edges = {(names[start], names[end]) for start, end in re.findall(r"(\d+) -> (\d+)", graph)}
    return {(start, end) for start, end in edges if start != end != "all"}


def without_shortcuts(edges: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """An arrow is left out where a longer way leads to the same place."""

    def after(rule: str) -> set[str]:
        return {later for start, end in edges if start == rule for later in (end, *after(end))}

    return {(a, b) for a, b in edges if not any(b in after(end) for start, end in edges if start == a)}


def main() -> None:
    lines = [
        'digraph { bgcolor=white; node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11]'
    ]
    for rule, product in PRODUCTS.items():
        name = "write_table, draw_figure, …" if rule == "artifacts" else rule
        colour = "#f6d9a8" if rule in TRAINING else "#eeeeee"
        lines.append(f'{rule} [label="{product}\\n({name})", fillcolor="{colour}"]')
    lines += [f"{start} -> {end}" for start, end in sorted(without_shortcuts(rule_edges()))]
    source = "\n".join([*lines, "}"])
    if "--print" in sys.argv:
        print(source)
    else:
        subprocess.run(
            ["dot", "-Tsvg", "-o", ROOT / "docs/pipeline.svg"], input=source, text=True, check=True
        )


if __name__ == "__main__":
    main()
