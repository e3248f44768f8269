"""A study's resources and the Hugging Face cache hold links, which a partial copy leaves without targets."""

import pytest

from goodtok.errors import InputError
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS
from goodtok.training.state import adapter_content, encoder_content

FILES = {
    "vocab.txt": "\n".join([*SPECIAL_TOKENS, "sea", "Sea"]),
    "tokenizer_config.json": '{"do_lower_case": true}',
    "added_tokens.json": "{}",
    "config.json": "{}",
    "model.safetensors": "weights",
    "adapter/adapter_config.json": "{}",
    "adapter/adapter.safetensors": "weights",
    "README.md": "",
}


def load_vocabulary_alone(folder):
    return load_tokenizer(folder / "vocab.txt")


@pytest.fixture
def linked(tmp_path):
    for name, text in FILES.items():
        target, link = tmp_path / "store" / name, tmp_path / "model" / name
        for path in (target, link):
            path.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text)
        link.symlink_to(target)
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("read", "name"),
    [
        (load_tokenizer, "vocab.txt"),
        (load_tokenizer, "tokenizer_config.json"),
        (load_vocabulary_alone, "tokenizer_config.json"),
        (load_tokenizer, "added_tokens.json"),
        (load_tokenizer, "config.json"),
        (encoder_content, "config.json"),
        (encoder_content, "model.safetensors"),
        (encoder_content, "adapter/adapter.safetensors"),
        (adapter_content, "adapter/adapter.safetensors"),
    ],
)
def test_a_broken_link_is_named_with_its_target(linked, tmp_path, read, name):
    read(linked)
    (tmp_path / "store" / name).unlink()
    with pytest.raises(InputError, match=f"model/{name} is a link to .*store/{name}, which does not exist"):
        read(linked)


def test_a_broken_link_that_is_not_read_changes_nothing(linked, tmp_path):
    before = encoder_content(linked)
    (tmp_path / "store/README.md").unlink()
    (linked / "pytorch_model.bin").symlink_to("gone")
    assert encoder_content(linked) == before
    assert load_tokenizer(linked).options["do_lower_case"]
