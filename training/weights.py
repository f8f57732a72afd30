"""The weights file that the library embeds.

The four bytes "LWNT", a version and a count (32 bits each), then that many 16-bit floats: every
parameter of the network, in PyTorch's order and layout. All is little-endian.
"""

import struct
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from training.network import Network

HEADER = struct.Struct("<4sII")
MAGIC, VERSION = b"LWNT", 1


def save(network: Network, path: Path) -> None:
    values = parameters_to_vector(network.parameters()).detach().numpy().astype("<f2")
    path.write_bytes(HEADER.pack(MAGIC, VERSION, len(values)) + values.tobytes())


def load(path: Path) -> Network:
    network, data = Network(), path.read_bytes()
    if HEADER.unpack_from(data) != (MAGIC, VERSION, sum(p.numel() for p in network.parameters())):
        raise ValueError(f"{path} does not hold weights for this network")
    values = np.frombuffer(data, "<f2", offset=HEADER.size).astype(np.float32)
    vector_to_parameters(torch.from_numpy(values), network.parameters())
    return network
