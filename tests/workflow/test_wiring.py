"""What holds for the rules as a whole."""

import re
import subprocess
import sys

from support import DEMO_CONFIG, ROOT, snakemake_command


def test_building_the_dag_imports_nothing_heavy(tmp_path):
    python, *arguments = snakemake_command(tmp_path, "--dry-run", "--configfile", DEMO_CONFIG)
    done = subprocess.run([python, "-X", "importtime", *arguments], cwd=ROOT, capture_output=True, text=True)
    imported = set(re.findall(r"\| +([\w.]+)$", done.stderr, re.M))
    assert done.returncode == 0 and "goodtok.artifacts.registry" in imported
    assert not {"torch", "transformers", "matplotlib", "scipy"} & imported
    # Snakemake's SLURM plugin imports pandas itself.
    ours = ", ".join(sorted(name for name in imported if name.startswith("goodtok")))
    subprocess.run([python, "-c", f"import sys, {ours}; assert 'pandas' not in sys.modules"], check=True)


def test_the_manuals_picture_is_the_rule_graph():
    wanted = subprocess.check_output([sys.executable, ROOT / "docs/pipeline.py", "--print"], text=True)
    edges = {tuple(edge) for edge in re.findall(r"(\w+) -> (\w+)", wanted)}
    drawn = set(re.findall(r"<title>(\w+)&#45;&gt;(\w+)</title>", (ROOT / "docs/pipeline.svg").read_text()))
    assert ("finetune_model", "score_run") in edges and drawn == edges
