"""The library, the plugins and the Debian package, each in its real host."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from tools import LEEWARD, ROOT, ffmpeg, leeward, run


def by_command(source, *options):
    leeward("clean", source, "-o", "command.wav", "-f", *options)
    return sf.read("command.wav", dtype="float32")[0]


def test_an_outside_project_finds_the_library_and_needs_no_ffmpeg(installed, windy):
    run("cmake", "-S", ROOT / "tests/outside", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed['PREFIX']}")
    run("cmake", "--build", "build")
    assert b"libav" not in run("ldd", "build/outside").stdout
    samples = sf.read(windy, dtype="float32")[0].tobytes()
    for options in ([], ["--live"]):
        assert run("build/outside", *options, input=samples).stdout == by_command(windy, *options).tobytes()
    (gust,) = json.loads(leeward("detect", windy, "--json").stdout)["files"][0]["gusts"]
    assert run("build/outside", input=samples).stderr.decode() == f"{gust['start']:.2f} to {gust['end']:.2f}\n"
    run("build/outside", input=np.full(9, np.nan, np.float32).tobytes(), status=1)


@pytest.mark.parametrize(("kind", "rate"), [("mono", 16000), ("stereo", 48000)])
@pytest.mark.parametrize("host", ["ladspa", "lv2", "lv2apply"])
def test_the_plugins_equal_the_live_method(installed, windy, host, kind, rate):
    ffmpeg(
        "-i",
        windy,
        "-af",
        "pan=stereo|c0=c0|c1=-0.5*c0",
        "-ac",
        1 + (kind == "stereo"),
        "-ar",
        rate,
        "-c:a",
        "pcm_f32le",
        "in.wav",
    )
    if host == "lv2apply":
        run(host, "-i", "in.wav", "-o", "out.wav", "-c", "limit", 20, f"urn:leeward:{kind}", env=installed)
    else:
        effect = {
            "ladspa": f"ladspa=leeward_ladspa:leeward_{kind}:latency=1:c=c1=20",
            "lv2": rf"lv2=p=urn\\:leeward\\:{kind}:c=limit=20",
        }
        ffmpeg("-i", "in.wav", "-af", effect[host], "-c:a", "pcm_f32le", "out.wav", env=installed)
    # Only FFmpeg's LADSPA host takes the delay out.
    got = sf.read("out.wav")[0][0 if host == "ladspa" else rate // 25 :]
    assert len(got) > 3.9 * rate
    assert np.array_equal(by_command("in.wav", "--live", "--limit", 20)[: len(got)], got)


def test_no_adapter_includes_another():
    sources = [path for path in (ROOT / "adapters").rglob("*") if path.suffix in (".cpp", ".h")]
    included = {
        (path.parent.name, name) for path in sources for name in re.findall(r'"adapters/(\w+)/', path.read_text())
    }
    assert included == {(name, name) for name in ("cli", "plugins", "python", "web")}


def test_lilv_sees_the_latency(installed):
    described = run("lv2info", "urn:leeward:stereo", env=installed)
    assert b"Has latency:       yes, reported by port 3" in described.stdout
    assert b"error" not in described.stderr


def test_the_debian_package():
    run("cpack", "--config", LEEWARD.with_name("CPackConfig.cmake"), "-B", Path.cwd())
    (package,) = Path().glob("leeward_*.deb")
    assert b"libavformat" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, "root")
    assert Path("root/usr/lib/ladspa/leeward_ladspa.so").exists()
    assert r"\-\-lexicon" in Path("root/usr/share/man/man1/leeward.1").read_text()

    def completions(*words):
        script = """source root/usr/share/bash-completion/completions/leeward
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _leeward "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        return run("bash", "-c", script, "bash", "root/usr/bin/leeward", *words).stdout.decode().split()

    assert completions("r") == ["recognize", "rover"]
    assert completions("clean", "--fo") == ["--force", "--for"]
    assert completions("clean", "--method", "n") == ["net", "nnsc"]
