"""Trains the network from public data. Run it again to resume: a step depends only on the seed and its number."""

import argparse
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training import corpus, weights
from training.losses import Objective
from training.mixtures import Mixer
from training.muon import Muon
from training.network import HOP, Network, analyse

# A step sums these (examples, frames) shards, one a thread. The long one teaches the LSTMs to last.
SHARDS = ((10, 120), (5, 240))
LIVE_WEIGHT = 0.4
PEAK_RATE, WARM_UP_STEPS, DECAY_SHARE = 3e-3, 100, 0.6
STEPS_PER_CHECKPOINT = 250
# Without these instructions bfloat16 is far slower than float32.
DTYPE = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def losses(network: Network, mixer: Mixer, seed: Sequence[int], examples: int) -> Tensor:
    """Live, then with look-ahead."""
    noisy, wanted = (analyse(torch.from_numpy(audio)) for audio in mixer.batch(seed, examples))
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == DTYPE):
        estimates = network(noisy)
    return torch.stack(list(map(Objective(noisy, wanted), estimates)))


def gradients(network: Network, mixer: Mixer, seed: Sequence[int], examples: int) -> tuple[Tensor, ...]:
    live, ahead = losses(network, mixer, seed, examples)
    return torch.autograd.grad(LIVE_WEIGHT * live + (1 - LIVE_WEIGHT) * ahead, list(network.parameters()))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has speech/, voices/, scene/ and wind/")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for pools and checkpoints")
    parser.add_argument("--renderer", type=Path, default=Path("build/render_wind"))
    parser.add_argument("--output", type=Path, default=Path("models/net.weights"))
    parser.add_argument("--steps", type=int, default=10500)
    parser.add_argument("--start", type=Path, help="weights to start from, in place of random ones")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--leave-out", choices=corpus.MICROPHONES, help="validate on it, and never train on it")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    corpus.download(arguments.work / "downloads")
    pools = corpus.pools(arguments.data, arguments.work / "downloads", arguments.renderer, arguments.work / "pools")
    microphones = [name for name in corpus.MICROPHONES if name != arguments.leave_out]
    mixers = [Mixer(pools, microphones, frames * HOP) for _, frames in SHARDS]
    validation = Mixer(pools, [arguments.leave_out] if arguments.leave_out else microphones, 150 * HOP)

    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    network = weights.load(arguments.start) if arguments.start else Network()
    parameters = list(network.parameters())
    optimisers = (
        Muon([p for p in parameters if p.dim() == 2], weight_decay=0.03, dtype=DTYPE),
        torch.optim.AdamW([p for p in parameters if p.dim() == 1], weight_decay=0, fused=True),
    )
    stateful: tuple[torch.nn.Module | torch.optim.Optimizer, ...] = (network, *optimisers)
    checkpoint = arguments.work / f"checkpoint-{arguments.seed}-without-{arguments.leave_out}.pt"
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)

    started = time.monotonic()
    with ThreadPoolExecutor(len(SHARDS), initializer=torch.set_num_threads, initargs=(1,)) as threads:
        for step in range(done + 1, arguments.steps + 1):
            seeds = [(arguments.seed, step, shard) for shard in range(len(SHARDS))]
            shards = threads.map(gradients, repeat(network), mixers, seeds, (examples for examples, _ in SHARDS))
            for parameter, *parts in zip(parameters, *shards, strict=True):
                parameter.grad = torch.stack(parts).mean(0)
            torch.nn.utils.clip_grad_norm_(parameters, 5, error_if_nonfinite=True)
            remaining = 1 - (step - 1) / arguments.steps
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = PEAK_RATE * min(step / WARM_UP_STEPS, 1, remaining / DECAY_SHARE)
                optimiser.step()
            if step % STEPS_PER_CHECKPOINT == 0 or step == arguments.steps:
                torch.save((step, [part.state_dict() for part in stateful]), checkpoint.with_suffix(".partial"))
                checkpoint.with_suffix(".partial").rename(checkpoint)
                weights.save(network, arguments.output)
                with torch.no_grad():
                    live, ahead = np.mean([losses(network, validation, (0, 0, i), 16) for i in range(3)], 0)
                minutes = (time.monotonic() - started) / 60
                print(f"step {step}: live {live:.2f}, look-ahead {ahead:.2f}, {minutes:.1f} min", flush=True)


if __name__ == "__main__":
    main()
