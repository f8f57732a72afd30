"""The weights file that the library embeds: safetensors, with PyTorch's names and shapes, in 16-bit floats.

Its metadata has the format's version, the bands' edges, and the credits of the training data.
"""

import json
from pathlib import Path

import torch
from safetensors.numpy import load_file, save_file

from training.network import EDGES, Network

VERSION = 3
CREDITS = Path(__file__).parent.parent / "models/CREDITS.md"


def save(network: Network, path: Path) -> None:
    metadata = {"version": str(VERSION), "edges": json.dumps(EDGES), "credits": CREDITS.read_text()}
    save_file({name: tensor.half().numpy() for name, tensor in network.state_dict().items()}, path, metadata)


def load(path: Path) -> Network:
    network = Network()
    network.load_state_dict({name: torch.tensor(values) for name, values in load_file(path).items()})
    return network
