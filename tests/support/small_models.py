"""Random models in the layouts of real families, with tokenizers of those families' kinds."""

import json

import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from support.mixtures import documents

# As in the tokenizer.json of Llama 3, with the digits left open. Qwen's takes them singly.
PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role + '\n' + m.content }}<|im_end|>{% endfor %}"
    "<|im_start|>assistant\n"
)
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<s>"]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 512}
GROUPED = {"intermediate_size": 64, "num_key_value_heads": 1, "head_dim": 16}
LLAMA3_ROTATION = {
    **{"rope_type": "llama3", "rope_theta": 1e4, "factor": 8.0, "original_max_position_embeddings": 32},
    **{"low_freq_factor": 1.0, "high_freq_factor": 4.0},
}
# By family: the kind of its tokenizer, and its config.
FAMILIES = {
    "llama": ("llama3", GROUPED | {"tie_word_embeddings": True, "rope_parameters": LLAMA3_ROTATION}),
    "mistral": ("spaced", GROUPED),
    "qwen2": ("qwen", GROUPED),
    "qwen3": ("qwen", GROUPED | {"tie_word_embeddings": True}),
    "gemma": ("gemma", GROUPED),
    "gemma3_text": (
        "gemma",
        GROUPED | {"num_hidden_layers": 6, "query_pre_attn_scalar": 16, "sliding_window": 8},
    ),
    "gpt_neox": ("gpt2", {"intermediate_size": 64}),
    "gpt2": ("digits", {}),
}


def _byte_level(kind):
    bpe, plain = Tokenizer(models.BPE()), kind in ("gpt2", "digits")
    steps = [pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=plain)]
    if not plain:
        pattern = PATTERN.replace("DIGITS", "{1,3}" if kind == "llama3" else "")
        steps.insert(0, pre_tokenizers.Split(Regex(pattern), "isolated"))
    if kind == "digits":
        steps.insert(0, pre_tokenizers.Digits(individual_digits=True))
    bpe.pre_tokenizer, bpe.decoder = pre_tokenizers.Sequence(steps), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=400, initial_alphabet=alphabet, show_progress=False)
    bpe.train_from_iterator(documents("latin", 100), trainer)
    return bpe


def _with_byte_fallback(kind):
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Metaspace()
    first = ["<unk>", *(f"<0x{byte:02X}>" for byte in range(256))]
    trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=first, show_progress=False)
    learner.train_from_iterator(documents("latin", 100), trainer)
    learnt = json.loads(learner.to_str())["model"]
    merges = list(map(tuple, learnt["merges"]))
    bpe = Tokenizer(models.BPE(learnt["vocab"], merges, unk_token="<unk>", byte_fallback=True))
    before = [normalizers.Prepend("▁")] if kind == "spaced" else []
    bpe.normalizer = normalizers.Sequence([*before, normalizers.Replace(" ", "▁")])
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    bpe.decoder = decoders.Sequence(steps + [decoders.Strip(" ", 1, 0)] * len(before))
    return bpe


def save_small_model(family, folder):
    """A chat model that knows only the made-up Latin text. Qwen's table has spare rows, as the real one's."""
    kind, config = FAMILIES[family]
    bpe = _with_byte_fallback(kind) if kind in ("spaced", "gemma") else _byte_level(kind)
    bpe.add_special_tokens(SPECIAL)
    opens = {"bos_token": "<s>"} if kind in ("llama3", "spaced", "gemma") else {}
    if opens:
        named = [("<s>", bpe.token_to_id("<s>"))]
        bpe.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=named)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe, eos_token="<|im_end|>", chat_template=TEMPLATE, **opens
    )
    tokenizer.save_pretrained(folder)
    ids = {
        "bos_token_id": tokenizer.bos_token_id,
        "eos_token_id": tokenizer.eos_token_id,
        "pad_token_id": None,
    }
    sizes = SIZES | config | ids | {"vocab_size": len(tokenizer) + 4 * (kind == "qwen")}
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.for_model(family, **sizes))
    # Large enough for every part of a layer to show in the logits.
    for weight in model.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    model.save_pretrained(folder)
    from goodtok.models.auto_tokenizer import pin_tokenizer

    pin_tokenizer(folder)
    return folder
