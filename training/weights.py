"""The weights file that the library embeds: safetensors, with PyTorch's names and shapes, in 16-bit floats.

Its metadata has the format's version, the bands' edges, and the credits of the training data.
"""

import json
from pathlib import Path

from safetensors.torch import load_file, save_file

from training.network import EDGES, Network

VERSION = 2
CREDITS = Path(__file__).parent.parent / "models/CREDITS.md"


def save(network: Network, path: Path) -> None:
    metadata = {"version": str(VERSION), "edges": json.dumps(EDGES), "credits": CREDITS.read_text()}
    save_file({name: tensor.half() for name, tensor in network.state_dict().items()}, path, metadata)


def load(path: Path) -> Network:
    network = Network()
    network.load_state_dict(load_file(path))
    return network
