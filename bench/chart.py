"""Draws an SVG of each kernel's time relative to CUDA C, from a file with the output of `compare.sh`."""

import re
import sys
from pathlib import Path

COLOURS = {"warpsmith": "#1a73c7", "CubeCL": "#e08a1e", "numba-cuda": "#8a8f98"}
LEGENDS = {"warpsmith": "warpsmith (checked)", "CubeCL": "CubeCL (checked)", "numba-cuda": "numba-cuda (unchecked)"}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 720, 140, 50, 64, 13, 9


def ratios(figures: str) -> dict[str, dict[str, float]]:
    """For each kernel, the time of warpsmith and of each peer, divided by that of CUDA C."""
    first_ten = figures.split("\npair ")[0]  # The peers have none of the kernels in the table of pairs.
    rows = re.findall(r"^(\w+) +([\d.]+) +([\d.]+) +[\d.]+ +\d+ +\d+", first_ten, re.MULTILINE)
    if not rows:
        raise SystemExit("the file holds no table of warpsmith-bench")
    baseline = {kernel: float(theirs) for kernel, theirs, _ in rows}
    found = {kernel: {"warpsmith": float(ours) / baseline[kernel]} for kernel, _, ours in rows}
    for kernel, peer, time in re.findall(r"^(\w+) +(CubeCL|numba-cuda) +([\d.]+) ms", figures, re.MULTILINE):
        found[kernel][peer] = float(time) / baseline[kernel]
    return found


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" fill="{colour}"/>'


def chart(found: dict[str, dict[str, float]]) -> str:
    scale = (WIDTH - LEFT - RIGHT) / max(ratio for rivals in found.values() for ratio in rivals.values())
    parts = [text(LEFT, 20, "Time over unchecked CUDA C; shorter is better")]
    for position, (rival, colour) in enumerate(COLOURS.items()):
        x = LEFT + 170 * position
        parts += [rectangle(x, 32, 11, 11, colour), text(x + 16, 42, LEGENDS[rival])]
    y = TOP
    for kernel, rivals in found.items():
        parts.append(text(LEFT - 8, y + BAR * len(rivals) / 2 + 4, kernel, "end"))
        for rival, ratio in rivals.items():
            label = text(LEFT + max(ratio, 1) * scale + 5, y + 10, f"{ratio:.2f}")
            parts += [rectangle(LEFT, y, ratio * scale, BAR - 2, COLOURS[rival]), label]
            y += BAR
        y += GAP
    parts += [rectangle(LEFT + scale, TOP - 6, 1, y - TOP + 6, "#202124"), text(LEFT + scale, y + 14, "CUDA C", "middle")]
    height = y + 26
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">'
    return "\n".join([head, rectangle(0, 0, WIDTH, height, "#ffffff"), *parts, "</svg>"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit("usage: chart.py FIGURES")
    print(chart(ratios(Path(sys.argv[1]).read_text())))
