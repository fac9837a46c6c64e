"""BERT's forward pass, on the weights of Hugging Face's. Theirs is slow to import, and to train on a CPU."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from nlprog.policy.layers import attention


def is_plain_bert(shape: dict[str, Any]) -> bool:
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
    return shape["model_type"] == "bert" and all(shape.get(key, value) == value for key, value in usual.items())


class Bert(nn.Module):
    """It has as much of a Hugging Face encoder's interface as the policy uses. Its weights must be loaded."""

    def __init__(self, shape: dict[str, Any]) -> None:
        super().__init__()
        self.config = config = SimpleNamespace(**shape, to_dict=lambda: shape)
        sizes = {"word": config.vocab_size, "position": config.max_position_embeddings}
        sizes["token_type"] = config.type_vocab_size
        width = config.hidden_size
        self.embeddings: Any = nn.ModuleDict(
            {
                f"{name}_embeddings": nn.Embedding(size, width, _weight=torch.empty(size, width))
                for name, size in sizes.items()
            }
        )
        self.embeddings["LayerNorm"] = nn.LayerNorm(width, config.layer_norm_eps)
        layers = nn.ModuleList(_Layer(config) for _ in range(config.num_hidden_layers))
        self.encoder: Any = nn.ModuleDict({"layer": layers})
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def get_input_embeddings(self) -> Any:
        return self.embeddings.word_embeddings

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor) -> SimpleNamespace:
        tables = self.embeddings
        states = inputs_embeds + tables.token_type_embeddings(torch.zeros_like(attention_mask, dtype=torch.long))
        states = states + tables.position_embeddings(torch.arange(states.shape[1], device=states.device)[None])
        states = self.dropout(tables.LayerNorm(states))
        for layer in self.encoder.layer:
            states = layer(states, attention_mask[:, None, None])
        return SimpleNamespace(last_hidden_state=states)


class _Residual(nn.Module):
    def __init__(self, config: Any, inputs: int) -> None:
        super().__init__()
        self.dense = nn.Linear(inputs, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def forward(self, change: Tensor, states: Tensor) -> Any:
        return self.LayerNorm(self.dropout(self.dense(change)) + states)


class _Layer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        width, self.heads = config.hidden_size, config.num_attention_heads
        projections = nn.ModuleDict({name: nn.Linear(width, width) for name in ("query", "key", "value")})
        self.attention: Any = nn.ModuleDict({"self": projections, "output": _Residual(config, width)})
        self.intermediate: Any = nn.ModuleDict({"dense": nn.Linear(width, config.intermediate_size)})
        self.output = _Residual(config, config.intermediate_size)

    def forward(self, states: Tensor, mask: Tensor) -> Any:
        queries, keys, values = (
            project(states).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for project in self.attention["self"].values()
        )
        attended = attention(queries, keys, values, mask)
        states = self.attention.output(attended.transpose(1, 2).flatten(2), states)
        return self.output(functional.gelu(self.intermediate.dense(states)), states)
