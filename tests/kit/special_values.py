#!/usr/bin/env python3
"""Writes special_values.txt beside this file. It needs mpmath."""

import random
import struct
from pathlib import Path

import mpmath

mpmath.mp.prec = 300
random.seed(1)


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def spread(low, high, count):
    """Inputs all over an interval. Every other one is an `f32`."""
    points = [low + (high - low) * (i + random.random()) / count for i in range(count)]
    return [single(x) if i % 2 else x for i, x in enumerate(points)]


def powers(exponents):
    return [single(1 + random.random()) * 2.0**exponent for exponent in exponents]


def both_signs(points):
    return points + [-x for x in points]


TINY = powers([-1070, -1022, -600, -200, -126, -80, -40, -31, -29, -20, -10, -5]) + [2.0**-140]
EIGHTHS = [i / 8 for i in range(1, 8)]
POLES = [pole + side * 2.0**-bits for pole in (-1, -2, -25, -30) for side in (-1, 1) for bits in (8, 18, 40)]
INPUTS = {
    "erf": spread(-6.5, 6.5, 100) + spread(-1, 1, 30) + both_signs(TINY + EIGHTHS + powers([10, 100, 1000])),
    "erfc": spread(-6, 10.5, 100) + spread(10, 27.5, 40) + both_signs(TINY + EIGHTHS + powers([10, 20])),
    "erfinv": spread(-1, 1, 120) + both_signs(TINY + EIGHTHS + [1 - 2.0**-bits for bits in [*range(4, 54, 2), 53]]),
    "lgamma": spread(0, 4, 60) + spread(4, 200, 30) + spread(-2.26, 0, 30) + spread(-60, -2.27, 50) + both_signs(TINY)
    + EIGHTHS + POLES + powers([10, 30, 100, 126, 500, 1010, 1020])
    + [zero + side * 2.0**-bits for zero in (1, 2) for side in (-1, 1) for bits in (7, 20, 45)],
    "tgamma": spread(0, 36, 70) + spread(36, 173, 30) + spread(-42, 0, 60) + spread(-185, -42, 30) + both_signs(TINY)
    + EIGHTHS + POLES + [float(n) for n in range(1, 9)],
}
FUNCTIONS = {
    "erf": mpmath.erf,
    "erfc": mpmath.erfc,
    "erfinv": mpmath.erfinv,
    "lgamma": lambda x: mpmath.loggamma(x).real,
    "tgamma": mpmath.gamma,
}

lines = [
    f"# Made by special_values.py with mpmath {mpmath.__version__}, at 300 bits.",
    "# Each line has a function's name, and then inputs and results in turn.",
]
for name, inputs in INPUTS.items():
    pairs = [f"{x!r} {float(FUNCTIONS[name](mpmath.mpf(x)))!r}" for x in inputs]
    lines += [" ".join([name, *pairs[first : first + 4]]) for first in range(0, len(pairs), 4)]
Path(__file__).with_suffix(".txt").write_text("\n".join(lines) + "\n")
