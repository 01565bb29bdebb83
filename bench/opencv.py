#!/usr/bin/python3
"""Times OpenCV's vision operators and warps on noise, to set beside gst-cl-bench's rows.

Usage: opencv.py [WIDTHxHEIGHT]. Needs python3-opencv. OPENCV_OPENCL_DEVICE picks its OpenCL device.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

Image = Any  # a NumPy array, or a cv2.UMat on the device

EDGE = {"borderType": cv2.BORDER_REPLICATE}

# The same as in bench.h.
PERSPECTIVE = np.array([[1.05, 0.08, -60], [-0.06, 1.02, 20], [1e-5, -5e-6, 1]])


def erode(image: Image, size: int = 3) -> Image:
    return cv2.erode(image, np.ones((size, size), np.uint8), **EDGE)


def sobel(image: Image) -> Image:
    parts = (cv2.Sobel(image, cv2.CV_32F, d, 1 - d, **EDGE) for d in (0, 1))
    return cv2.convertScaleAbs(cv2.magnitude(*parts), alpha=0.25)


def threshold(image: Image) -> Image:
    return cv2.threshold(image, 127, 255, cv2.THRESH_BINARY)[1]


def chain(image: Image) -> Image:
    return erode(threshold(sobel(cv2.GaussianBlur(image, (7, 7), 1, **EDGE))))


WORK: dict[str, Callable[[Image], Image]] = {
    "Threshold": threshold,
    "Sobel": sobel,
    "Erode 3x3": erode,
    "Erode 255x255": lambda image: erode(image, 255),
    "Box radius 15": lambda image: cv2.blur(image, (31, 31), **EDGE),
    "Histogram": lambda image: cv2.calcHist([image], [0], None, [256], [0, 256]),
    "Canny": lambda image: cv2.Canny(image, 50, 150),
    "Gaussian, Sobel, threshold, erode": chain,
}


def warp_planes(planes: list[Image], size: tuple[int, int], method: int) -> list[Image]:
    """A second plane has half the size."""
    halve, half = np.diag([0.5, 0.5, 1]), (size[0] // 2, size[1] // 2)
    warps = [(PERSPECTIVE, size), (halve @ PERSPECTIVE @ np.linalg.inv(halve), half)]
    return [cv2.warpPerspective(plane, *warp, flags=method) for plane, warp in zip(planes, warps)]


def microseconds(work: Callable[[Image], Image], image: Image) -> str:
    times = []
    for _ in range(21):
        start = time.perf_counter()
        work(image)
        cv2.ocl.finish()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1e6:.0f}"


def print_row(name: str, work: Callable[[Image], Image], image: Image, uploaded: Image) -> None:
    on_device = microseconds(work, uploaded) if cv2.ocl.useOpenCL() else "no device"
    print(f"| {name} | {microseconds(work, image)} | {on_device} |")


def main(size: str = "1920x1080") -> None:
    width, height = map(int, size.split("x"))
    random = np.random.default_rng(1)
    luma, chroma, rgba = (
        random.integers(0, 256, shape, np.uint8)
        for shape in ((height, width), (height // 2, width // 2, 2), (height, width, 4))
    )
    print("| Work | OpenCV on the CPU, µs | OpenCV's OpenCL, µs |\n|---|---:|---:|")
    for name, work in WORK.items():
        print_row(name, work, luma, cv2.UMat(luma))
    for layout, planes in ("NV12", [luma, chroma]), ("RGBA", [rgba]):
        for name, method in ("bicubic", cv2.INTER_CUBIC), ("bilinear", cv2.INTER_LINEAR):
            warp = partial(warp_planes, size=(width, height), method=method)
            print_row(f"Warp {name}, {layout}", warp, planes, [cv2.UMat(p) for p in planes])


if __name__ == "__main__":
    main(*sys.argv[1:])
