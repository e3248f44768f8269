"""results/tokenizer: the chosen finalist with its chat template and its card."""

from collections.abc import Iterator
from pathlib import Path

from goodtok import paths
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.design.outcome import DesignSpec, Outcome, describe
from goodtok.artifacts.design.parts import choice_sentences, source_table
from goodtok.artifacts.owned import owned_folder
from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.pages import Bullets, Heading, Part, markdown_page
from goodtok.tokenizer.causal import CausalTokenizer, load_causal_tokenizer

SETTINGS = {"clean_up_tokenization_spaces": False, "model_input_names": ["input_ids", "attention_mask"]}
CARD_START = """\
---
library_name: transformers
tags: [tokenizer, goodtok]
---

# A tokenizer of {entries:,} entries

```python
from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("PATH/OF/THIS/FOLDER")
ids = tokenizer("Your text")["input_ids"] + [tokenizer.eos_token_id]
```

"""
USE = (
    "It adds no token to a text, so put the end token after each document yourself. It normalises nothing,"
    " and any text comes back from decoding. The name of a special token in a text becomes that token, unless"
    " you pass split_special_tokens=True. Without transformers, load tokenizer.json with the tokenizers"
    " library, which gives the same ids."
)


def ship_tokenizer(spec: DesignSpec, folder: Path) -> None:
    outcome = Outcome(spec)
    finalist = load_causal_tokenizer(outcome.folder / paths.FINALIST.format(place=outcome.place))
    others = [name for name in finalist.added if name not in finalist.settings.values()]
    settings = SETTINGS | {"chat_template": spec.chat_template, "extra_special_tokens": others}
    tokenizer = CausalTokenizer(finalist.spec, finalist.stated | settings)
    card = CARD_START.format(entries=len(tokenizer)) + markdown_page(list(_card(outcome, tokenizer)))
    with owned_folder(folder) as draft:
        tokenizer.save(draft)
        (draft / "README.md").write_text(card, encoding="utf-8")


def _card(outcome: Outcome, tokenizer: CausalTokenizer) -> Iterator[Part]:
    yield USE
    yield Heading("How it was chosen")
    yield " ".join(choice_sentences(outcome))
    if outcome.screened.notes:
        yield Bullets(outcome.screened.notes)
    yield f"Its pattern, which tokenizer.json holds, is this one of the report's: {outcome.screened.pattern}."
    yield source_table(outcome)
    yield Heading("Special tokens")
    roles = {key: name for key, name in tokenizer.settings.items() if key.endswith("_token")}
    rows = [
        [name, ", ".join(key for key in roles if roles[key] == name), str(tokenizer.ids[name])]
        for name in tokenizer.added
    ]
    yield Table("They count towards its size.", ["Token", "Role"], ["Id"], [rows])
    yield outcome.spec.credit()


TOKENIZER = Artifact("tokenizer", describe, ship_tokenizer, ("measured",))
