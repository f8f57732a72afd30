"""The plugins in the hosts that the docs name. `make test-plugins-windows` sets the WINDOWS_ variables."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from tools import ROOT, ROUNDING_DB, ffmpeg, leeward, run, snr

HOSTS = Path(__file__).with_name("editor_hosts.py")
ENTRY_POINTS = {
    "ladspa/leeward_ladspa.so": {"ladspa_descriptor"},
    "lv2/leeward.lv2/leeward.so": {"lv2_descriptor"},
    "clap/Leeward*.clap": {"clap_entry"},
    "vst3/Leeward*.vst3/*/*/*.so": {"GetPluginFactory", "ModuleEntry", "ModuleExit"},
}


def play_beside_the_command(python, folder, form, windy, channels, rate):
    pan = "pan=stereo|c0=c0|c1=-0.5*c0"
    ffmpeg("-i", windy, "-af", pan, "-ac", channels, "-ar", rate, "-c:a", "pcm_f32le", "in.wav")
    leeward("clean", "in.wav", "--live", "--limit", 20)
    noisy, wanted = (sf.read(name, dtype="float32", always_2d=True)[0].T for name in ("in.wav", "in.clean.wav"))
    np.save("in.npy", noisy)
    name = f"{'LeewardMono' if channels == 1 else 'Leeward'}.{form}"
    plugin = Path(folder, form, name)
    run(*python, HOSTS, next(plugin.glob(f"*/*-win/{name}"), plugin), rate, 20, "in.npy", "out.npy")
    assert np.abs(wanted - noisy).max() > 0.02
    return np.load("out.npy"), wanted


every_effect = pytest.mark.parametrize(
    ("form", "channels", "rate"), [("vst3", 1, 16000), ("vst3", 2, 48000), ("clap", 1, 96000), ("clap", 2, 44100)]
)


@every_effect
def test_vst3_and_clap_equal_the_live_method(installed, windy, form, channels, rate):
    got, wanted = play_beside_the_command([sys.executable], f"{installed['PREFIX']}/lib", form, windy, channels, rate)
    np.testing.assert_allclose(got, wanted, atol=1e-6)


@every_effect
@pytest.mark.skipif("WINDOWS_PLUGINS" not in os.environ, reason="`make test-plugins-windows` runs it")
def test_on_windows(windy, form, channels, rate):
    python = ["wine", os.environ["WINDOWS_PYTHON"]]
    got, wanted = play_beside_the_command(python, os.environ["WINDOWS_PLUGINS"], form, windy, channels, rate)
    assert snr(wanted, got) > ROUNDING_DB  # another library's logarithms and sines


@pytest.mark.parametrize("pattern", ENTRY_POINTS)
def test_a_plugin_has_its_libraries_inside_and_shows_only_its_entry_points(installed, pattern):
    plugins = list(Path(installed["PREFIX"], "lib").glob(pattern))
    assert plugins
    for plugin in plugins:
        assert set(run("nm", "-Dj", "--defined-only", plugin).stdout.decode().split()) == ENTRY_POINTS[pattern]
        needed = set(re.findall(r"NEEDED +lib([\w+]+)", run("objdump", "-p", plugin).stdout.decode()))
        assert {"c"} <= needed <= {"c", "m", "dl", "pthread", "stdc++", "gcc_s"}


def test_sox_takes_the_delay_out(installed, windy):
    ffmpeg("-i", windy, "-c:a", "pcm_f32le", "in.wav")
    leeward("clean", "in.wav", "--live")
    run("sox", "in.wav", "out.wav", "ladspa", "-l", "leeward_ladspa", "leeward_mono", env=installed)
    assert snr(sf.read("in.clean.wav")[0], sf.read("out.wav")[0]) > ROUNDING_DB  # it works in integers


def eventually(condition):
    for _ in range(600):
        if result := condition():
            return result
        time.sleep(0.05)
    pytest.fail("PipeWire did not get there")


class PipeWire:
    """A daemon of the test's own, with no devices, and with the docs' configuration."""

    def __init__(self, stack, plugin, runtime):
        (steps,) = re.findall(r"```text\n(context.modules.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
        files = {
            "pipewire/pipewire.conf.d/leeward.conf": steps.replace("/usr/local/lib/ladspa/leeward_ladspa.so", plugin),
            "wireplumber/main.lua.d/90-enable-all.lua": 'load_module("metadata") device_defaults.enable()',
            "wireplumber/bluetooth.lua.d/90-enable-all.lua": "",
        }
        for name, content in files.items():
            Path("config", name).parent.mkdir(parents=True)
            Path("config", name).write_text(content)
        self.stack = stack
        self.env = {"PATH": os.environ["PATH"], "HOME": str(Path.cwd()), "XDG_RUNTIME_DIR": str(runtime)}
        self.env |= {"XDG_CONFIG_HOME": str(Path("config").resolve()), "DISABLE_RTKIT": "1"}
        self.start("pipewire")
        eventually(lambda: "Dummy-Driver" in self.nodes())

    def start(self, *command):
        process = self.stack.enter_context(subprocess.Popen(command, env=self.env))
        self.stack.callback(process.kill)
        return process

    def nodes(self):
        listing = subprocess.run(["pw-cli", "ls", "Node"], env=self.env, capture_output=True, timeout=60, check=False)
        return re.findall(r'node.name = "(.*)"', listing.stdout.decode())


def test_pipewire_starts_though_the_plugin_is_missing(tmp_path_factory):
    with ExitStack() as stack:
        assert "leeward" not in PipeWire(stack, "/no/such.so", tmp_path_factory.mktemp("run")).nodes()


def test_a_pipewire_microphone_loses_its_wind(installed, gust, tmp_path_factory):
    ffmpeg("-stream_loop", 30, "-i", gust, "-ac", 1, "wind.wav")
    with ExitStack() as stack:
        pipewire = PipeWire(
            stack, f"{installed['PREFIX']}/lib/ladspa/leeward_ladspa.so", tmp_path_factory.mktemp("run")
        )
        eventually(lambda: "leeward" in pipewire.nodes())
        pipewire.start("wireplumber")
        microphone = "{ media.class=Audio/Source node.name=microphone priority.session=2000 node.always-process=true }"
        pipewire.start("pw-play", "--target", "0", "--properties", microphone, "wind.wav")
        eventually(lambda: "microphone" in pipewire.nodes())
        heard = Path("heard.wav")
        recorder = pipewire.start("pw-record", "--target", "leeward", "--channels", "1", "--format", "f32", heard)
        eventually(lambda: heard.exists() and heard.stat().st_size > 4 * 48000 * 4)
        recorder.terminate()
        recorder.wait()
    got, sent = (sf.read(name)[0] for name in (heard, "wind.wav"))
    assert np.std(sent) / 20 < np.std(got[got != 0]) < np.std(sent) * 0.8  # a busy machine leaves gaps
