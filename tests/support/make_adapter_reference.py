"""Writes tests/data/adapters with the adapters library, which needs an environment of its own:

    python -m venv /tmp/adapters && /tmp/adapters/bin/pip install torch adapters==1.3.0
    /tmp/adapters/bin/python tests/support/make_adapter_reference.py

The files are a tiny random BERT, two random adapters, and what that library computes with them.
"""

import os
from pathlib import Path

import adapters
import torch
from safetensors.torch import save_file
from transformers import BertConfig, BertForMaskedLM

# The library writes the encoder's path into each config, so paths are kept relative.
os.chdir(Path(__file__).parents[1] / "data/adapters")
torch.manual_seed(0)
config = BertConfig(
    vocab_size=20,
    hidden_size=16,
    num_hidden_layers=2,
    num_attention_heads=2,
    intermediate_size=16,
    max_position_embeddings=8,
    initializer_range=0.2,
)
model = BertForMaskedLM(config)
model.save_pretrained("encoder")

# Only the library's own model class undoes the invertible adapter in the masked-LM head.
model = adapters.BertAdapterModel.from_pretrained("encoder")
model.add_adapter("language", adapters.SeqBnInvConfig(reduction_factor=2, non_linearity="gelu"))
model.add_adapter("task", adapters.SeqBnConfig(reduction_factor=4, non_linearity="gelu_new"))
for name, weight in model.named_parameters():
    if "adapters" in name:
        torch.nn.init.normal_(weight, std=0.5)
for name in ("language", "task"):
    model.save_adapter(name, name, with_head=False, use_safetensors=name == "task")
model.set_active_adapters(adapters.Stack("language", "task"))

ids = torch.randint(1, 20, (3, 8))
with torch.no_grad():
    output = model.eval()(ids, output_hidden_states=True)
save_file({"ids": ids, "hidden": output.hidden_states[-1], "logits": output.logits}, "outputs.safetensors")
