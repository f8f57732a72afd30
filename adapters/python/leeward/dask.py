"""Corpora on a Dask cluster, whose workers all see the same folders.

A corpus is dealt into parts, and each is one task. An output appears only when it is whole, so Dask can run a lost
task again, and the result is that of a single machine.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

from distributed import Client

from leeward import _speech, _wind
from leeward._options import CleanFileOptions, MixOptions, PathLike, RecognizeOptions, Unpack

PARTS_PER_THREAD = 8
LEAST_PARTS = 32  # a cluster may still be growing


def _parts(client: Client, parts: int | None) -> int:
    return parts or max(LEAST_PARTS, PARTS_PER_THREAD * sum(client.nthreads().values()))


def _absolute(options: Mapping[str, object]) -> dict[str, object]:
    """Workers have their own working folders, and a thread for each task."""

    def absolute(name: str, value: object) -> object:
        is_labels = name in ("only", "keep") and isinstance(value, str | Path) and Path(value).is_file()
        is_path = is_labels or name in ("dictionary", "removed", "report", "oracle", "lm", "lexicon")
        return Path(value).absolute() if is_path and isinstance(value, str | Path) else value

    return {"threads": 1} | {name: absolute(name, value) for name, value in options.items()}


def _rewrite(
    client: Client,
    job: Callable[..., object],
    source: PathLike,
    output: PathLike,
    parts: int | None,
    options: Mapping[str, object],
) -> None:
    if not Path(source).is_dir():
        raise ValueError(f"{source} is not a folder")
    count, options = _parts(client, parts), _absolute(options) | {"output": Path(output).absolute()}
    tasks = [
        client.submit(job, Path(source).absolute(), part=f"{i + 1}/{count}", pure=False, **options)
        for i in range(count)
    ]
    errors = [error for task in tasks if (error := task.exception())]  # after all have had their turn
    if errors:
        raise type(errors[0])("\n".join(sorted(set(map(str, errors)))))


def clean(
    client: Client,
    source: PathLike,
    output: PathLike,
    *,
    parts: int | None = None,
    dictionary: PathLike | None = None,
    **options: Unpack[CleanFileOptions],
) -> None:
    """As `leeward clean` on a folder."""
    _rewrite(client, _wind.clean_file, source, output, parts, {"dictionary": dictionary, **options})


def mix(
    client: Client,
    source: PathLike,
    output: PathLike,
    *,
    noise: PathLike,
    snr: float,
    parts: int | None = None,
    **options: Unpack[MixOptions],
) -> None:
    """As `leeward mix` on a folder."""
    kind, colon, folder = str(noise).partition(":")
    if colon and kind in ("talker", "babble"):
        noise = f"{kind}:{Path(folder).absolute()}"
    elif noise not in ("white", "wind"):
        noise = Path(noise).absolute()
    _rewrite(client, _wind.mix, source, output, parts, {"noise": noise, "snr": snr, **options})


def recognize(
    client: Client,
    model: _speech.Model | PathLike,
    corpus: PathLike,
    *,
    parts: int | None = None,
    **options: Unpack[RecognizeOptions],
) -> _speech.Transcript:
    """As `leeward.recognize` on a corpus."""
    count, source = _parts(client, parts), Path(corpus).absolute()
    # A task's result, unlike scattered data, is made again if its worker dies.
    loaded = (
        client.submit(_speech.Model, model.data)
        if isinstance(model, _speech.Model)
        else client.submit(_speech._model, model if model == "english" else Path(model).absolute(), pure=False)
    )
    tasks = [
        client.submit(_speech.recognize, loaded, source, part=(i, count), pure=False, **_absolute(options))
        for i in range(count)
    ]
    return dict(sorted(entry for transcript in client.gather(tasks) for entry in transcript.items()))
