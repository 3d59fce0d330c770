"""Measures what device code adds to `cargo check`, in CPU seconds.

usage: python3 bench/check_time.py [CHECKOUT]

With another checkout of warpsmith, such as a release, it measures both in turns and gives the ratio.
"""

import os
import pathlib
import random
import resource
import statistics
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent
ROUNDS = 5

PRELUDE = """#![allow(unused)]
use warpsmith::prelude::*;
const SCALE: f32 = 1.5;
#[device]
fn mix(a: f32, b: f32) -> f32 { a * 0.5 + b }
"""


def dense_line(rng: random.Random, number: int) -> str:
    """One line of about 25 tokens, with unsuffixed literals, indices, casts, methods, constants and device calls."""
    a, b = (rng.choice(["a", "b", "c"]) for _ in range(2))
    n, f = rng.randrange(1, 9), f"{rng.uniform(0.1, 2):.3f}"
    return rng.choice([
        f"{a} = {a} * {f} + x[(i + {n}) % x.len()] * ({b} - {f}).abs();",
        f"let v{number} = mix({a}, {f}) + {b}.max({f}) * SCALE; {a} += v{number} / {f};",
        f"k = (k ^ (k << {n})).wrapping_add({number}) + ({a} * {f}) as u32 % {n + 1};",
        f"if {a} > {f} && k % {n + 1} == 0 {{ y[i + {n}] += {b} * {f}; }} else {{ {b} -= (k & {n}) as f32; }}",
        f"for j in 0..{n} {{ {a} += x[i + j] * (j as f32 + {f}).sqrt(); }}",
    ])


def function(attribute: str, name: str, lines: int) -> str:
    rng = random.Random(name)
    body = "\n".join(dense_line(rng, number) for number in range(lines))
    start = "let (mut a, mut b, mut c, mut k) = (x[0], x[1], x[2], i as u32);"
    return f"#[{attribute}]\nfn {name}(x: &[f32], y: &mut [f32], i: usize) {{\n{start}\n{body}\ny[i] = a + b + c;\n}}\n"


def make_crate(name: str, checkout: pathlib.Path) -> pathlib.Path:
    """An empty crate that depends on the warpsmith in `checkout`, with its dependencies built."""
    crate = ROOT / "target" / "check-time" / name
    (crate / "src").mkdir(parents=True, exist_ok=True)
    (crate / "Cargo.toml").write_text(
        f'[package]\nname = "check-time"\nedition = "2024"\n[workspace]\n'
        f'[dependencies]\nwarpsmith = {{ path = "{(checkout / "runtime").as_posix()}" }}\n'
    )
    check_seconds(crate, "")
    return crate


def check_seconds(crate: pathlib.Path, source: str) -> float:
    """The CPU time of one `cargo check` on `source`, without incremental compilation."""
    (crate / "src" / "lib.rs").write_text(PRELUDE + source)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["cargo", "check", "--quiet"], cwd=crate, check=True, env=os.environ | {"CARGO_INCREMENTAL": "0"})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def added_seconds(crates: list[pathlib.Path], source: str) -> list[list[float]]:
    """For each round, what `source` adds in each crate. The crates take turns, so that noise hits them alike."""
    return [[check_seconds(crate, source) - check_seconds(crate, "") for crate in crates] for _ in range(ROUNDS)]


def main() -> None:
    crates = [make_crate("this", ROOT)] + [make_crate("other", pathlib.Path(path).resolve()) for path in sys.argv[1:2]]
    cases = {
        "a kernel of 500 dense lines": function("kernel", "dense", 500),
        "5,000 dense lines in 50 device functions": "".join(function("device", f"part{n}", 100) for n in range(50)),
    }
    for name, source in cases.items():
        rounds = added_seconds(crates, source)
        this, *others = map(statistics.median, zip(*rounds))
        ratios = sorted(times[0] / times[-1] for times in rounds)
        spread = f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        compared = "".join(f", the other checkout {other:.1f} s, {spread}" for other in others)
        print(f"{name}: {this:.1f} s{compared}", flush=True)


if __name__ == "__main__":
    main()
