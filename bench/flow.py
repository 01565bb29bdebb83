#!/usr/bin/python3
"""Scores clopticalflow's error and time on pairs of frames, beside OpenCV if that is installed.

Each folder under FOLDER (or FOLDER itself) that holds a true flow is a pair. The truth is a
Middlebury .flo file, or a 16-bit KITTI PNG whose name starts with "flow". The frames are the first
two other PNG files by name. With no FOLDER, the pairs are generated.
"""

import argparse
import math
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

try:
    import numpy as np
except ImportError:
    sys.exit("This needs NumPy: install python3-numpy.")

SETTINGS = [
    "method=horn-schunck",
    "method=multiscale",
    "quality=fast",
    "quality=balanced",
    "quality=best",
]
UNKNOWN = 1e9  # a .flo file marks unknown flow with values above this
PNG_CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}  # by colour type
WARM_UP_FRAMES = 6  # more than an element keeps in flight


class Failure(Exception):
    """Something that the user can mend."""


@dataclass
class Pair:
    name: str
    first: np.ndarray
    second: np.ndarray
    truth: np.ndarray  # NaN where it is unknown


@dataclass
class Score:
    name: str
    ours: bool
    errors: list[float]
    milliseconds: float


def launch(words: list[str]) -> Iterator[str]:
    """Runs gst-launch-1.0 and yields its lines as they come."""
    try:
        process = subprocess.Popen(
            ["gst-launch-1.0", *words],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except FileNotFoundError:
        raise Failure("gst-launch-1.0 is missing: install gstreamer1.0-tools.") from None
    problems = []
    with process:
        for line in process.stdout or []:
            if line.startswith(("ERROR", "WARNING")):
                problems.append(line.strip())
            yield line
    if process.returncode:
        hint = " Set GST_PLUGIN_PATH to build/elements." if "no element" in str(problems) else ""
        raise Failure(f"gst-launch-1.0 failed: {' '.join(problems[:1])}{hint}")


def convert(data: bytes, words: list[str]) -> bytes:
    """Returns what a launch line that starts with a filesrc's properties makes of data."""
    with tempfile.TemporaryDirectory() as folder:
        source, sink = Path(folder, "in"), Path(folder, "out")
        source.write_bytes(data)
        list(launch(["filesrc", f"location={source}", *words, "!", "filesink", f"location={sink}"]))
        return sink.read_bytes()


def unfilter(rows: np.ndarray, pixel_bytes: int) -> np.ndarray:
    """Undoes PNG's prediction a diagonal at a time, whose pixels are independent."""
    kinds, data = rows[:, :1], rows[:, 1:].reshape(len(rows), -1, pixel_bytes)
    height, width = data.shape[:2]
    done = np.zeros((height + 1, width + 1, pixel_bytes), "i2")
    for diagonal in range(height + width - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        near = left, up, corner = np.stack([done[y + 1, x], done[y, x + 1], done[y, x]])
        paeth = np.choose(np.abs(left + up - corner - near).argmin(axis=0), near)
        guess = np.choose(kinds[y], [0, left, up, (left + up) // 2, paeth])
        done[y + 1, x + 1] = (data[y, x] + guess) % 256
    return done[1:, 1:].astype("u1")


def read_png(path: Path) -> np.ndarray:
    """Returns red, green and blue from 0 to 65535. GStreamer 1.22 garbles 16-bit colour PNG."""
    data, packed, at = path.read_bytes(), b"", 8
    try:
        width, height, depth, kind, interlaced = struct.unpack(">IIBBxxB", data[16:29])
        if not data.startswith(b"\x89PNG") or depth < 8 or kind not in PNG_CHANNELS or interlaced:
            raise ValueError("it must be a grey or RGB PNG of 8 or 16 bits, and not interlaced")
        while at < len(data):
            length, name = struct.unpack_from(">I4s", data, at)
            packed += data[at + 8 : at + 8 + length] if name == b"IDAT" else b""
            at += length + 12
        pixel_bytes = PNG_CHANNELS[kind] * depth // 8
        rows = np.frombuffer(zlib.decompress(packed), "u1").reshape(height, 1 + width * pixel_bytes)
        samples = unfilter(rows, pixel_bytes).view(f">u{depth // 8}") * (65535 / (2**depth - 1))
    except (ValueError, struct.error, zlib.error) as error:
        raise Failure(f"{path} cannot be read: {error}.") from None
    return samples[..., [0, 1, 2] if PNG_CHANNELS[kind] > 2 else [0, 0, 0]]


def parse_flo(data: bytes, name: object) -> np.ndarray:
    width, height = struct.unpack("<II", data[4:12]) if len(data) > 12 else (0, 0)
    if not data.startswith(b"PIEH") or len(data) != 12 + 8 * width * height or not width:
        raise Failure(f"{name} is not a whole .flo file.")
    return np.frombuffer(data, "<f4", offset=12).reshape(height, width, 2)


def read_truth(path: Path) -> np.ndarray:
    if path.suffix == ".flo":
        flow = parse_flo(path.read_bytes(), path)
        return np.where(np.abs(flow) < UNKNOWN, flow, np.nan)
    rgb = read_png(path)
    if path.read_bytes()[24] != 16:
        raise Failure(f"{path} has 8 bits, so it is a picture of a flow. The truth needs 16.")
    return np.where(rgb[..., 2:] > 0, (rgb[..., :2] - 32768) / 64, np.nan)


def read_pairs(top: Path) -> Iterator[Pair]:
    for folder in sorted(path for path in [top, *top.rglob("*")] if path.is_dir()):
        pictures = sorted(folder.glob("*.png"))
        truths = sorted(folder.glob("*.flo")) + [p for p in pictures if p.name.startswith("flow")]
        frames = [path for path in pictures if path not in truths][:2]
        if not truths:
            continue
        if len(frames) < 2:
            raise Failure(f"{folder} has a flow but not two PNG frames.")
        first, second = (
            np.rint(read_png(path) @ np.array([0.299, 0.587, 0.114]) / 257).astype("u1")
            for path in frames
        )
        truth = read_truth(truths[0])
        if not first.shape == second.shape == truth.shape[:2]:
            raise Failure(f"The frames and the flow in {folder} differ in size.")
        if np.isnan(truth).any(axis=2).all():
            raise Failure(f"{truths[0]} has no known flow.")
        yield Pair(folder.resolve().name, first, second, truth)


def texture(place: np.ndarray, seed: int) -> np.ndarray:
    """A sum of waves, which can be read exactly at any complex place."""
    random = np.random.default_rng(seed)
    total = np.zeros(place.shape, "f4")
    x, y = place.real.astype("f4"), place.imag.astype("f4")
    for length in np.geomspace(5, 300, 40):
        angle, phase = (float(value) for value in random.uniform(0, math.tau, 2))
        total += np.sin(
            (x * math.cos(angle) + y * math.sin(angle)) * float(math.tau / length) + phase
        )
    return 0.3 * np.tanh(total / 8)


def generate_pairs(width: int, height: int) -> Iterator[Pair]:
    """Discs that move over a moving background, with a camera's noise."""
    y, x = np.mgrid[:height, :width]
    place = x - width / 2 + 1j * (y - height / 2)
    unit = height / 480
    # Each layer's centre and radius, and the factor and the shift of its motion.
    scenes: dict[str, list[tuple[complex, float, complex, complex]]] = {
        "slow": [(0, math.inf, 1.004 + 0.006j, 0.6), (-150, 90, 1 - 0.03j, 2j), (140, 60, 1, -3)],
        "fast": [(0, math.inf, 0.99, 9 - 4j), (-120 + 60j, 80, 1.04, -14), (150 - 80j, 40, 1, 20j)],
    }
    for name, layers in scenes.items():
        frames, truth = np.zeros((2, height, width)), np.zeros_like(place)
        for seed, (centre, radius, factor, shift) in enumerate(layers):
            start = place - centre * unit
            for frame, source in zip(frames, [start, (start - shift * unit) / factor], strict=True):
                covered = np.abs(source) < radius * unit
                frame[covered] = 0.4 + 0.1 * seed + texture(source[covered], seed)
            truth = np.where(
                np.abs(start) < radius * unit, start * (factor - 1) + shift * unit, truth
            )
        noisy = frames * 255 + np.random.default_rng(0).normal(0, 1, frames.shape)
        first, second = np.rint(noisy).clip(0, 255).astype("u1")
        yield Pair(name, first, second, np.stack([truth.real, truth.imag], axis=2))


def describe_source(pair: Pair) -> tuple[bytes, list[str]]:
    """Both frames with GStreamer's padding, and the words that read them one at a time."""
    height, width = pair.first.shape
    data = np.pad(np.stack([pair.first, pair.second]), ((0, 0), (0, 0), (0, -width % 4))).tobytes()
    caps = f"video/x-raw,format=GRAY8,width={width},height={height},framerate=25/1"
    return data, [f"blocksize={len(data) // 2}", "!", caps, "!", "clopticalflow", "display=none"]


def our_flow(pair: Pair, setting: str) -> np.ndarray:
    data, words = describe_source(pair)
    output = convert(data, [*words, *setting.split(), "!", "clfloenc", "skip-first=true"])
    return parse_flo(output, "clfloenc's output")


def our_seconds(pair: Pair, setting: str, frames: int) -> float:
    """The steady time from frame to frame, from host memory to a flow on the device."""
    data, words = describe_source(pair)
    with tempfile.NamedTemporaryFile() as file:
        for _ in range((WARM_UP_FRAMES + frames) // 2 + 1):
            file.write(data)
        file.flush()
        line = ["-v", "filesrc", f"location={file.name}", *words, *setting.split()]
        times = [
            time.perf_counter()
            for text in launch([*line, "!", "fakesink", "silent=false"])
            if "last-message = chain" in text
        ][WARM_UP_FRAMES:]
    return (times[-1] - times[0]) / (len(times) - 1)


def opencv_methods() -> dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]:
    try:
        import cv2
    except ImportError:
        print(
            "OpenCV is not installed, so its rows are left out (python3-opencv).", file=sys.stderr
        )
        return {}
    makers = {
        "DIS fast": cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST),
        "DIS medium": cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM),
        "Farneback": cv2.FarnebackOpticalFlow_create(),
    }
    if hasattr(cv2, "optflow"):
        makers["DeepFlow"] = cv2.optflow.createOptFlow_DeepFlow()
    return {f"OpenCV {name}": partial(made.calc, flow=None) for name, made in makers.items()}


def error_of(flow: np.ndarray, pair: Pair) -> float:
    known = ~np.isnan(pair.truth).any(axis=2)
    return float(np.linalg.norm(flow[known] - pair.truth[known], axis=1).mean())


def score_all(pairs: list[Pair], settings: list[str], frames: int) -> Iterator[Score]:
    for setting in settings:
        yield Score(
            setting,
            True,
            [error_of(our_flow(pair, setting), pair) for pair in pairs],
            1e3 * statistics.mean(our_seconds(pair, setting, frames) for pair in pairs),
        )
    for name, method in opencv_methods().items():
        errors, seconds = [], []
        for pair in pairs:
            errors.append(error_of(method(pair.first, pair.second), pair))
            began = time.perf_counter()
            method(pair.first, pair.second)
            seconds.append(time.perf_counter() - began)
        yield Score(name, False, errors, 1e3 * statistics.mean(seconds))


def draw_chart(scores: list[Score]) -> str:
    """Mean error against time as SVG, both on logarithmic axes."""

    def axis(
        values: list[float], start: int, end: int
    ) -> tuple[Callable[[float], float], list[float]]:
        low, high = max(min(values), 1e-4) / 1.3, max(*values, 1e-4) * 1.3
        ticks = [step * 10.0**power for power in range(-4, 6) for step in (1, 2, 3, 5)]
        return (
            lambda v: start + (end - start) * math.log(max(v, low) / low, high / low),
            [tick for tick in ticks if low <= tick <= high],
        )

    x_of, x_ticks = axis([score.milliseconds for score in scores], 70, 580)
    y_of, y_ticks = axis([statistics.mean(score.errors) for score in scores], 350, 20)
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 400" font-size="12"',
        'font-family="sans-serif"><rect width="700" height="400" fill="white"/>',
        '<text x="325" y="390" text-anchor="middle">Milliseconds per frame</text>',
        '<text transform="translate(20 185) rotate(-90)" text-anchor="middle">',
        "Mean end-point error in pixels</text>",
    ]
    parts += [
        f'<path d="M{x_of(tick):.0f} 20V350" stroke="#ddd"/><text x="{x_of(tick):.0f}" y="366" '
        f'text-anchor="middle">{tick:g}</text>'
        for tick in x_ticks
    ]
    parts += [
        f'<path d="M70 {y_of(tick):.0f}H580" stroke="#ddd"/><text x="64" '
        f'y="{y_of(tick) + 4:.0f}" text-anchor="end">{tick:g}</text>'
        for tick in y_ticks
    ]
    for score in scores:
        x, y = x_of(score.milliseconds), y_of(statistics.mean(score.errors))
        label = score.name.replace("&", "&amp;").replace("<", "&lt;")
        parts.append(
            f'<g fill="{"#1560bd" if score.ours else "#666"}"><circle cx="{x:.0f}" '
            f'cy="{y:.0f}" r="5"/><text x="{x + 8:.0f}" y="{y - 4:.0f}">{label}</text></g>'
        )
    return "\n".join([*parts, "</svg>\n"])


def parse_size(text: str) -> tuple[int, int]:
    width, _, height = text.partition("x")
    if not all(side.isdecimal() and 1 <= int(side) <= 8192 for side in (width, height)):
        raise argparse.ArgumentTypeError("give WIDTHxHEIGHT, each from 1 to 8192")
    return int(width), int(height)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--setting",
        action="append",
        metavar="'NAME=VALUE ...'",
        help="properties to score in place of the usual rows; may be repeated",
    )
    parser.add_argument(
        "--size",
        type=parse_size,
        default=(640, 480),
        metavar="WxH",
        help="of the generated pairs (640x480)",
    )
    parser.add_argument(
        "--frames", type=int, default=20, help="how many to time for each pair (20)"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw error against time")
    options = parser.parse_args()
    if not 1 <= options.frames <= 10000:
        parser.error("--frames must be from 1 to 10000")

    pairs = list(read_pairs(options.folder) if options.folder else generate_pairs(*options.size))
    if not pairs:
        raise Failure(f"There is no .flo file or flow*.png in or under {options.folder}.")
    print("| Method | ms | Mean error |", *(f"{pair.name} |" for pair in pairs))
    print("|---|" + "--:|" * (2 + len(pairs)))
    scores = []
    for score in score_all(pairs, options.setting or SETTINGS, options.frames):
        errors = [statistics.mean(score.errors), *score.errors]
        print(
            f"| {score.name} | {score.milliseconds:.2f} |",
            *(f"{e:.3f} |" for e in errors),
            flush=True,
        )
        scores.append(score)
    if options.chart:
        options.chart.write_text(draw_chart(scores), encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(str(failure))
