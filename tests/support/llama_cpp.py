"""The programs of a real llama.cpp."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple


class LlamaCpp(NamedTuple):
    folder: Path

    def printed(self, program, *arguments, text=""):
        command = [self.folder / program, *map(str, arguments)]
        return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout.decode(
            errors="replace"
        )

    def ids(self, file, text):
        return json.loads(
            self.printed("llama-tokenize", "-m", file, "--stdin", "--no-escape", "--ids", text=text)
        )
