"""Trains the network from public data. Run it again to resume: a step depends only on the seed and its number.

A first, shorter run gives the teacher, which splits the windy recordings that have no reference. The second goes on
from the teacher, with those as well.
"""

import argparse
import time
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training import corpus, weights
from training.corpus import Pool
from training.losses import Objective
from training.mixtures import Mixer
from training.muon import Muon
from training.network import HOP, Network, analyse, synthesise
from training.signals import Samples

# A step sums two shards, one a thread: lone channels and pairs. These are their (examples, frames), in turn.
# The long ones teach the LSTMs to last.
SHARDS = (((10, 120), (5, 120)), ((10, 120), (2, 300)), ((4, 300), (5, 120)))
LIVE_WEIGHT = 0.4
PEAK_RATE, WARM_UP_STEPS, DECAY_SHARE = 1.5e-3, 100, 0.7
STEPS_PER_CHECKPOINT, STEPS_PER_SEARCH = 250, 1000
SEARCHED_POOLS = ("sounds", "places", "engines", "booms", "rooms")
SEARCHED_FRAMES, CONFUSING_SHARE = 250, 0.1
# Without these instructions bfloat16 is far slower than float32.
DTYPE = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def losses(network: Network, mixer: Mixer, examples: int, paired: bool) -> Tensor:
    """The live stage's cleaning and verdicts, the same with look-ahead, and the scout's verdict."""
    *audio, related = map(torch.from_numpy, mixer.batch(examples, paired))
    noisy, wanted, wind = map(analyse, audio)
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == DTYPE):
        live, ahead, scouted = network(noisy, paired)
    objective = Objective(noisy, wanted, wind, related if paired else None)
    return torch.cat([objective(live), objective(ahead), objective.presence(scouted)[None]])


def total(parts: Tensor) -> Tensor:
    return LIVE_WEIGHT * parts[:2].sum() + (1 - LIVE_WEIGHT) * parts[2:4].sum() + parts[4]


def gradients(network: Network, pools: dict[str, Pool], seed: Sequence[int], paired: bool) -> Sequence[Tensor]:
    examples, frames = SHARDS[seed[-1] % len(SHARDS)][paired]
    loss = total(losses(network, Mixer(pools, frames * HOP, (*seed, paired)), examples, paired))
    return torch.autograd.grad(loss, list(network.parameters()), materialize_grads=True)


@torch.no_grad()
def held_out_losses(network: Network, pools: dict[str, Pool], paired: bool) -> Tensor:
    mixer = Mixer(pools, 150 * HOP, (0, 0, paired), held_out=True)
    return torch.stack([losses(network, mixer, 8 if paired else 16, paired) for _ in range(4)]).mean(0)


@torch.no_grad()
def wind_in(teacher: Network, clip: Samples) -> Samples:
    """Of each channel alone."""
    audio = torch.from_numpy(np.pad(clip, ((0, 0), (0, -clip.shape[1] % HOP))))
    return np.asarray(synthesise(teacher(analyse(audio))[1].wind))[:, : clip.shape[1]]


@torch.no_grad()
def presence_in(network: Network, clips: Pool) -> Tensor:
    """The mean chance of wind in each row, by the causal stage, which is the easier to fool."""
    return network.listen(analyse(torch.from_numpy(clips.astype(np.float32)))).sigmoid().mean(0)


def most_confusing(network: Network, pools: dict[str, Pool], threads: Executor) -> Pool:
    """The stretches of windless sounds that the network most takes for wind."""
    length, sounds = SEARCHED_FRAMES * HOP, np.concatenate([pools[name][0] for name in SEARCHED_POOLS])
    clips = sounds[: len(sounds) // length * length].reshape(-1, length)
    presence = torch.cat(list(threads.map(partial(presence_in, network), np.array_split(clips, len(clips) // 8))))
    return clips[(presence >= presence.quantile(1 - CONFUSING_SHARE)).numpy()].reshape(1, -1)


def train(network: Network, pools: dict[str, Pool], steps: int, seed: int, best: Path) -> None:
    """Leaves in `best` the weights that did best on the held-out microphones and sounds."""
    parameters = list(network.parameters())
    optimisers = (
        Muon([p for p in parameters if p.dim() == 2], weight_decay=0.03, dtype=DTYPE),
        torch.optim.AdamW([p for p in parameters if p.dim() == 1], weight_decay=0, fused=True),
    )
    stateful: tuple[torch.nn.Module | torch.optim.Optimizer, ...] = (network, *optimisers)
    checkpoint, done, least_loss = best.with_suffix(".pt"), 0, np.inf
    pools = dict(pools)
    if checkpoint.exists():
        done, least_loss, states, confusing = torch.load(checkpoint)
        pools["confusing"] = confusing.numpy()
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)

    started = time.monotonic()
    with ThreadPoolExecutor(2, initializer=torch.set_num_threads, initargs=(1,)) as threads:
        for step in range(done + 1, steps + 1):
            if step % STEPS_PER_SEARCH == 1:
                pools["confusing"] = most_confusing(network, pools, threads)
            shards = threads.map(partial(gradients, network, pools, (seed, step)), (False, True))
            for parameter, alone, paired in zip(parameters, *shards, strict=True):
                parameter.grad = (alone + paired) / 2
            torch.nn.utils.clip_grad_norm_(parameters, 5, error_if_nonfinite=True)
            rate = PEAK_RATE * min(step / WARM_UP_STEPS, 1, (1 - (step - 1) / steps) / DECAY_SHARE)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
            optimisers[0].step_on(threads)
            optimisers[1].step()
            if step % STEPS_PER_CHECKPOINT == 0 or step == steps:
                held_out = torch.stack(list(threads.map(partial(held_out_losses, network, pools), (False, True))))
                if (loss := float(total(held_out.mean(0)))) < least_loss:
                    least_loss = loss
                    weights.save(network, best)
                states, confusing = [part.state_dict() for part in stateful], torch.from_numpy(pools["confusing"])
                torch.save((step, least_loss, states, confusing), best.with_suffix(".partial"))
                best.with_suffix(".partial").rename(checkpoint)
                parts = " ".join(f"{part:.2f}" for part in held_out.flatten())
                print(
                    f"step {step}: held out {loss:.3f} ({parts}), {(time.monotonic() - started) / 60:.1f} min",
                    flush=True,
                )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the train/ folder of the reference data")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for pools and checkpoints")
    parser.add_argument("--renderer", type=Path, default=Path("build/render_wind"))
    parser.add_argument("--output", type=Path, default=Path("models/net.weights"), help="written at the end")
    parser.add_argument("--teacher", type=Path, help="weights to use in place of the first run's")
    parser.add_argument("--teacher-steps", type=int, default=10500)
    parser.add_argument("--steps", type=int, default=20000)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    work: Path = arguments.work
    corpus.download(work / "downloads")
    pools = corpus.pools(arguments.data, work / "downloads", arguments.renderer, work / "pools")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(arguments.seed)
    teacher = arguments.teacher or work / f"teacher-{arguments.seed}.weights"
    if not arguments.teacher:
        train(Network(), pools, arguments.teacher_steps, 2 * arguments.seed, teacher)
    network, best = weights.load(teacher), work / f"best-{arguments.seed}.weights"
    pools |= corpus.field_pools(arguments.data / "windy", partial(wind_in, network), work / "pools")
    train(network, pools, arguments.steps, 2 * arguments.seed + 1, best)
    weights.save(weights.load(best), arguments.output)


if __name__ == "__main__":
    main()
