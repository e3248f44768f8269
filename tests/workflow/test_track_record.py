"""The packs of the trial's track record, and what the manual quotes from them."""

import re
import zipfile

from support import ROOT
from support.offline import make_offline


def test_the_manual_gives_the_tables_that_the_packs_give(tmp_path):
    printed = make_offline("track-record", "TRACK_RECORD", tmp_path)
    tables, manual = re.findall(r"(?m)(?:^\|.*\n)+", printed), (ROOT / "docs/track-record.md").read_text()
    assert len(tables) == 3 and [table for table in tables if table not in manual] == []


def test_the_packs_hold_no_vocabulary_of_others():
    packs = map(zipfile.ZipFile, ROOT.glob("examples/track-record/*.zip"))
    members = " ".join(name for pack in packs for name in pack.namelist())
    held = {*re.findall(r"results/tokenizers/\w+/([\w-]+)", members)}
    assert held == {"bpe-1000", "bpe-4000", "bpe-12000", "unigram-4000"}
