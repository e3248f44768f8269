"""What a tokenizer_config.json says beyond how text is split. It stays when the vocabulary changes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from goodtok.errors import InputError
from goodtok.files import read_json, refuse_broken_links
from goodtok.paths import CHAT_TEMPLATES

Settings = dict[str, Any]

# These hold ids, or describe one class and its files. The tokenizer.json that we write stands for them.
NOT_KEPT = {
    *("added_tokens_decoder", "tokenizer_class", "auto_map", "backend", "trust_remote_code"),
    *(
        "name_or_path",
        "is_local",
        "local_files_only",
        "vocab",
        "vocab_size",
        "merges",
        "pattern",
        "fix_mistral_regex",
    ),
    *("add_prefix_space", "add_eos_token", "do_lower_case", "strip_accents", "tokenize_chinese_chars"),
}
END_OF_TEXT = "<|endoftext|>"
# What transformers' classes assume where a config is silent. The class that we write assumes none of it.
IMPLIED: dict[str, Settings] = {
    "GPT2": {"unk_token": END_OF_TEXT},
    "GPTNeoX": {"unk_token": END_OF_TEXT, "pad_token": "<|padding|>"},
    "Qwen2": {"unk_token": END_OF_TEXT, "pad_token": END_OF_TEXT},
    **{family: {"padding_side": "left"} for family in ("CodeLlama", "Cohere", "Gemma", "Llama", "XLNet")},
}


def json_in(folder: Path, name: str) -> dict[str, Any]:
    """Empty if the folder has no such file."""
    refuse_broken_links([file := folder / name])
    return read_json(file) if file.exists() else {}


def token_name(token: str | dict[str, Any] | None) -> str | None:
    return token["content"] if isinstance(token, dict) else token


def settings_of(stated: dict[str, Any]) -> Settings:
    kept = {
        key: value
        for key, value in stated.items()
        if key not in NOT_KEPT and not key.endswith(("_file", "_files"))
    }
    implied = IMPLIED.get(str(stated.get("tokenizer_class")).partition("Tokenizer")[0], {})
    return with_tokens(implied | kept, lambda name: name)


def with_tokens(settings: Settings, change: Callable[[str], str | None]) -> Settings:
    """With each token that they name changed, or left out where `change` gives None."""

    def changed(token: Any) -> str | None:
        return change(name) if (name := token_name(token)) else None

    result: Settings = {}
    for key, value in settings.items():
        if key.endswith("_token") and isinstance(value, str | dict):
            result[key] = changed(value)
        elif key.endswith("special_tokens") and isinstance(value, dict):
            result[key] = {role: name for role, token in value.items() if (name := changed(token))}
        elif key.endswith("special_tokens") and isinstance(value, list):
            result[key] = list(filter(None, map(changed, value)))
        else:
            result[key] = value
    return result


def named_tokens(settings: Settings) -> set[str]:
    names: set[str] = set()
    with_tokens(settings, names.add)
    return names


def with_chat_template(stated: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Template files overrule the config, as in transformers. A processor's template comes last."""
    files = {file.stem: file for file in sorted(folder.glob("additional_chat_templates/*.jinja"))}
    own, processors = (folder / name for name in CHAT_TEMPLATES)
    if own.exists():
        files = {"default": own} | files
    if not files:
        return (read_json(processors) if processors.exists() else {}) | stated
    named = [{"name": name, "template": file.read_text("utf-8")} for name, file in files.items()]
    return stated | {"chat_template": named[0]["template"] if list(files) == ["default"] else named}


def chat_templates(settings: Settings) -> list[str]:
    stated = settings.get("chat_template") or []
    if isinstance(stated, str):
        return [stated]
    return list(stated.values()) if isinstance(stated, dict) else [row["template"] for row in stated]


def chat_texts(settings: Settings) -> Iterator[str]:
    """What the templates put around a chat's messages."""
    import jinja2

    for template in chat_templates(settings):
        yield from ("system\n", "user\n", "assistant\n")
        try:
            tokens = list(jinja2.Environment().lexer.tokenize(template))
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"line {error.lineno} of the chat template is no valid Jinja: {error}") from None
        yield from (token.value for token in tokens if token.type in ("data", "string"))
