"""Generated sounds that must survive: above all the low ones that could pass for wind."""

import subprocess
import tempfile
from pathlib import Path

import mido
import numpy as np
from scipy import signal

from training.signals import RATE, Samples, from_db, load, log_uniform, rms

SOUND_FONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
DRUM_CHANNEL = 9
BASS_PROGRAMS = [*range(32, 40), 19, 42, 43, 47, 58, 70, 87, 116, 117, 118]
PITCHED_PROGRAMS = range(119)  # General MIDI has breath and surf beyond these
PARTS = ("bass", "drums", "lead")
PIECE_SECONDS = 8


def band(rng: np.random.Generator, pieces: int) -> Samples:
    """Random short pieces, each for some of the parts, played by FluidSynth."""
    events: list[tuple[float, mido.Message]] = []

    def play(channel: int, note: int, start: float, seconds: float) -> None:
        velocity = int(rng.integers(60, 127))
        events.append((start, mido.Message("note_on", channel=channel, note=note, velocity=velocity)))
        events.append((start + seconds, mido.Message("note_off", channel=channel, note=note)))

    for piece in range(pieces):
        start, beat = piece * PIECE_SECONDS, rng.uniform(0.15, 0.45)
        playing = [part for part in PARTS if rng.random() < 0.55] or [str(rng.choice(PARTS))]
        programs = {
            0: rng.choice(BASS_PROGRAMS),
            1: rng.choice(PITCHED_PROGRAMS),
            DRUM_CHANNEL: rng.choice([0, 8, 16, 24, 25, 32, 40, 48]),
        }
        for channel, program in programs.items():
            events.append((start, mido.Message("program_change", channel=channel, program=program)))
        root, hold = int(rng.integers(26, 42)), rng.choice([1, 1, 2, 4])
        for i, time in enumerate(np.arange(start, start + PIECE_SECONDS - beat, beat)):
            if "bass" in playing and i % hold == 0 and rng.random() < 0.85:
                play(0, root + int(rng.integers(12)), time, beat * hold * rng.uniform(0.5, 1))
            if "lead" in playing and rng.random() < 0.5:
                for step in rng.choice([0, 3, 4, 7, 12, 16, 19, 24], rng.integers(1, 4)):
                    play(1, root + 12 + int(step) + 12 * (piece % 3), time, beat * rng.uniform(0.5, 4))
            if "drums" in playing:
                for notes, chance in (([35, 36], 0.45), ([38, 40, 41, 43, 45, 47], 0.35), (range(42, 82), 0.5)):
                    if rng.random() < chance:
                        play(DRUM_CHANNEL, int(rng.choice(notes)), time, beat / 2)

    track, now = mido.MidiTrack(), 0
    for time, message in sorted(events, key=lambda event: event[0]):
        tick = round(time * 960)  # the default tempo and resolution
        track.append(message.copy(time=tick - now))
        now = tick
    with tempfile.TemporaryDirectory() as folder:
        score, audio = Path(folder, "score.mid"), Path(folder, "audio.wav")
        mido.MidiFile(tracks=[track]).save(score)
        command = ["fluidsynth", "-qni", "-O", "float", "-r", "32000", "-F", str(audio), SOUND_FONT, str(score)]
        subprocess.run(command, check=True, capture_output=True)
        return load(audio)[: pieces * PIECE_SECONDS * RATE]


def _wander(rng: np.random.Generator, length: int, seconds: float) -> Samples:
    """A slow random curve of about unit deviation."""
    knots = rng.standard_normal(int(length / RATE / seconds) + 2)
    return np.asarray(np.interp(np.arange(length) / RATE / seconds, np.arange(len(knots)), knots), np.float32)


def _low_pass(x: Samples, order: int, hz: float) -> Samples:
    y = signal.sosfilt(signal.butter(order, hz, fs=RATE, output="sos"), x).astype(np.float32)
    return np.asarray(y / rms(y), np.float32)


def _noise(rng: np.random.Generator, length: int) -> Samples:
    return rng.standard_normal(length, np.float32)


def engine(rng: np.random.Generator, length: int) -> Samples:
    """Cylinders that fire unevenly into an exhaust, over the noise of the machine, which may throb with them.

    A slow one is an idling diesel or a rotor, and one that glides is a creak.
    """
    firing_hz = log_uniform(rng, 4, 140) * np.exp(log_uniform(rng, 0.002, 0.5) * _wander(rng, length, 1.5))
    turns = np.cumsum(firing_hz / RATE, dtype=np.float64)
    firings = np.flatnonzero(np.diff(np.floor(turns)))
    cylinders = 1 + rng.uniform(0, 0.4) * rng.standard_normal(rng.choice([1, 2, 4, 6]))
    strength = np.resize(cylinders, len(firings)) * (1 + rng.uniform(0, 0.15) * rng.standard_normal(len(firings)))
    late = (np.ceil(turns[firings]) - turns[firings]) * RATE / firing_hz[firings]  # of a sample
    pulses = np.zeros(length, np.float32)
    pulses[firings], pulses[firings + 1] = strength * (1 - late), strength * late
    exhaust = _noise(rng, 1200) * np.exp(-np.arange(1200) / log_uniform(rng, 30, 400))
    tone = signal.fftconvolve(pulses - pulses.mean(), exhaust)[:length]
    tone = _low_pass(tone, int(rng.integers(1, 3)), log_uniform(rng, 60, 1500))
    machine = _low_pass(_noise(rng, length), 1, log_uniform(rng, 60, 1500))
    if rng.random() < 0.5:
        return tone + machine * from_db(rng.uniform(-25, 0))
    throb = np.exp(-rng.uniform(1.5, 5) * (turns % 1)).astype(np.float32)
    return tone + machine * throb * from_db(rng.uniform(-15, 15))


def knocks(rng: np.random.Generator, length: int) -> Samples:
    """Steps, doors and things put down: sudden onsets with ringing decays."""
    out, time = np.zeros(length + RATE, np.float32), np.arange(RATE) / RATE
    base_hz, decay, gap = log_uniform(rng, 50, 900), log_uniform(rng, 0.01, 0.12), log_uniform(rng, 0.15, 1)
    start = int(rng.integers(RATE // 2))
    while start < length:
        modes = base_hz * rng.uniform(0.8, 5, (4, 1))
        ring = (np.sin(2 * np.pi * modes * time) * base_hz / modes).sum(axis=0) * np.exp(-time / decay)
        click = _noise(rng, RATE) * np.exp(-time / (decay / 4)) * rng.uniform(0.02, 0.4)
        out[start : start + RATE] += (ring + click) * from_db(rng.uniform(-12, 0))
        start += int(gap * RATE * rng.uniform(0.6, 1.4))
    return out[:length]


def booms(rng: np.random.Generator, length: int) -> Samples:
    """Shots, blasts and beats: low noise with a sharp attack and a slow decay, singly or in quick bursts."""
    strikes, start = np.zeros(length, np.float32), int(rng.integers(RATE // 2))
    gap, most_in_burst = log_uniform(rng, 0.06, 0.5), rng.choice([1, 3, 12])
    while start < length:
        for _ in range(rng.integers(most_in_burst) + 1):
            strikes[start : start + 1] = from_db(rng.uniform(-4, 0))
            start += int(gap * RATE * rng.uniform(0.95, 1.05))
        start += int(log_uniform(rng, 0.2, 1.5) * RATE)
    time, decay = np.arange(2 * RATE) / RATE, log_uniform(rng, 0.015, 0.25)
    body = _low_pass(_noise(rng, len(time)), int(rng.integers(1, 3)), log_uniform(rng, 50, 600))
    envelope = np.exp(-time / decay) + from_db(rng.uniform(-35, -15)) * np.exp(-time / 0.35)
    crack = _noise(rng, len(time)) * np.exp(-time / (decay / 5)) * from_db(rng.uniform(-35, -5))
    return np.asarray(signal.fftconvolve(strikes, body * envelope + crack)[:length], np.float32)


def calls(rng: np.random.Generator, length: int) -> Samples:
    """Birds, insects and sirens: gliding tones in bursts, over a faint hiss."""
    out = _low_pass(_noise(rng, length), 1, log_uniform(rng, 200, 6000)) * from_db(rng.uniform(-50, -15))
    for _ in range(rng.integers(1, 4)):
        pace = log_uniform(rng, 0.02, 0.5)
        hz = log_uniform(rng, 250, 6000) * np.exp(rng.uniform(0.01, 0.25) * _wander(rng, length, pace))
        phase = 2 * np.pi * np.cumsum(hz / RATE, dtype=np.float64)
        rolloff = rng.uniform(0, 0.7)
        tone = sum(rolloff**i * np.sin((i + 1) * phase) * ((i + 1) * hz < RATE / 2) for i in range(4))
        out += tone * np.maximum(_wander(rng, length, pace), 0) * np.maximum(_wander(rng, length, 1) + 0.5, 0)
    return out


def room_tone(rng: np.random.Generator, length: int) -> Samples:
    """Steady noise with no gusts, sometimes with mains hum."""
    out = _low_pass(_noise(rng, length), 1, log_uniform(rng, 30, 7000))
    if rng.random() < 0.4:
        phase = 2 * np.pi * rng.choice([50, 60]) * np.arange(length) / RATE
        out += sum(from_db(rng.uniform(-30, 6)) / i * np.sin(i * phase) for i in range(1, 7))
    return out
