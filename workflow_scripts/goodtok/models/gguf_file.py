"""A causal model as one file for llama.cpp."""

from pathlib import Path

import gguf
from transformers import AutoTokenizer

from goodtok.files import atomic_file
from goodtok.models.causal import causal_config, load_causal_lm, stop_ids
from goodtok.models.gguf_layers import add_sizes, layout_of, tensors_of
from goodtok.models.gguf_vocabulary import add_vocabulary
from goodtok.tokenizer.causal import load_causal_tokenizer


def write_gguf(folder: Path, output: Path, pre_tokenizer: str | None) -> None:
    """Its matrices have 16 bits. `llama-quantize` makes smaller files from that."""
    layout = layout_of(config := causal_config(folder))
    writer = gguf.GGUFWriter(None, gguf.MODEL_ARCH_NAMES[layout.architecture])
    writer.add_name(output.stem)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    add_sizes(writer, config)
    tokenizer, loaded = load_causal_tokenizer(folder), AutoTokenizer.from_pretrained(folder)
    opens = len(loaded.encode("a")) > len(loaded.encode("a", add_special_tokens=False))
    add_vocabulary(writer, tokenizer, config.vocab_size, opens, pre_tokenizer)
    model = load_causal_lm(folder)
    stops = dict.fromkeys([loaded.eos_token_id, *stop_ids(model)])
    # llama.cpp has three places for them, and knows the usual ones by name too.
    places = (writer.add_eos_token_id, writer.add_eot_token_id, writer.add_eom_token_id)
    for add, stop in zip(places, (stop for stop in stops if stop is not None), strict=False):
        add(stop)
    writer.add_bos_token_id(tokenizer.bos if loaded.bos_token_id is None else loaded.bos_token_id)
    if template := loaded.chat_template:
        named = isinstance(template, dict) and [
            {"name": key, "template": text} for key, text in template.items()
        ]
        writer.add_chat_template(named or template)
    for name, weight in tensors_of(model, layout):
        is_matrix = weight.ndim == 2 and not name.startswith("position_embd")
        writer.add_tensor(name, (weight.half() if is_matrix else weight).contiguous().numpy())
    with atomic_file(output, "wb") as file:
        # The library writes only to a path.
        writer.write_header_to_file(Path(file.name))
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
