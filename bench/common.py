"""What the benchmarks and the experiments share."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

LEEWARD = Path(__file__).parents[1] / "build/leeward"


def run(*command: object) -> str:
    """Its standard output. Its messages are shown only if it fails."""
    result = subprocess.run([str(part) for part in command], check=False, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {result.stderr}")
    return result.stdout


def figures(*arguments: object) -> dict[str, Any]:
    """Of a Leeward command."""
    return dict(json.loads(run(LEEWARD, *arguments, "--json")))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def cost(*command: object) -> tuple[float, float]:
    """Seconds, and the most memory in MB."""
    with tempfile.NamedTemporaryFile("r") as kilobytes:
        elapsed = seconds(run, "/usr/bin/time", "-f", "%M", "-o", kilobytes.name, *command)
        return elapsed, int(kilobytes.read()) * 1024 / 1e6


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """In Markdown."""
    names = list(header)
    return "".join(f"| {' | '.join(row)} |\n" for row in (names, ["---"] * len(names), *rows))
