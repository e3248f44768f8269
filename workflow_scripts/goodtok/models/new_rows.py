"""The rows of a model's new entries, as weights of their own. The old rows can then stay frozen."""

import copy
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from goodtok.models.token_tables import token_tables


class NewRows(nn.Module):
    """Until `write_back`, each lookup and output layer has a small twin that answers for the new entries."""

    ids: Tensor
    places: Tensor

    def __init__(self, model: PreTrainedModel, ids: Sequence[int]) -> None:
        super().__init__()
        tables = set(token_tables(model).values())
        readers = [
            module
            for module in model.modules()
            if isinstance(module, nn.Embedding | nn.Linear) and module.weight in tables
        ]
        self.register_buffer("ids", torch.tensor(ids, device=model.device), persistent=False)
        places = torch.full((model.get_input_embeddings().num_embeddings,), -1, device=model.device)
        places[self.ids] = torch.arange(len(ids), device=model.device)
        self.register_buffer("places", places, persistent=False)
        # Tied tables are one weight, and so share their rows.
        self._rows_of = {
            table: nn.Parameter(table.detach()[self.ids])
            for module in readers
            for table in module.parameters(recurse=False)
        }
        self.rows = nn.ParameterList(self._rows_of.values())
        self._hooks = []
        for module in readers:
            twin = copy.copy(module)  # It keeps what its family adds, such as Gemma's factor.
            twin._parameters = {name: self._rows_of.get(own) for name, own in module._parameters.items()}  # type: ignore[arg-type]
            answer = self._look_up if isinstance(module, nn.Embedding) else self._decode
            self._hooks.append(module.register_forward_hook(partial(answer, twin)))

    def typical_values(self) -> dict[Tensor, float]:
        """Of each weight's table. Families differ in this by a factor of ten."""
        return {
            rows: float(table.detach().norm()) / table.numel() ** 0.5 or 1.0
            for table, rows in self._rows_of.items()
        }

    @torch.no_grad()
    def write_back(self) -> None:
        for table, rows in self._rows_of.items():
            table[self.ids] = rows
        for hook in self._hooks:
            hook.remove()

    def _look_up(self, twin: nn.Module, _: nn.Module, given: tuple[Tensor], found: Tensor) -> Tensor:
        places = self.places[given[0]]
        return torch.where((places >= 0)[..., None], twin.forward(places.clamp(min=0)), found)

    def _decode(self, twin: nn.Module, _: nn.Module, given: tuple[Tensor], logits: Tensor) -> Tensor:
        return logits.index_copy(-1, self.ids, twin.forward(given[0]))
