"""Measures what device code adds to `cargo check`, in CPU seconds.

usage: python3 bench/check_time.py
"""

import os
import pathlib
import random
import resource
import statistics
import subprocess

ROOT = pathlib.Path(__file__).resolve().parent.parent
CRATE = ROOT / "target" / "check-time"
ROUNDS = 3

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


def check_seconds(source: str) -> float:
    """The median CPU time of `cargo check` on `source`, without incremental compilation."""
    times: list[float] = []
    for _ in range(ROUNDS):
        (CRATE / "src" / "lib.rs").write_text(PRELUDE + source)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(["cargo", "check", "--quiet"], cwd=CRATE, check=True, env=os.environ | {"CARGO_INCREMENTAL": "0"})
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(times)


def main() -> None:
    (CRATE / "src").mkdir(parents=True, exist_ok=True)
    (CRATE / "Cargo.toml").write_text(
        f'[package]\nname = "check-time"\nedition = "2024"\n[workspace]\n'
        f'[dependencies]\nwarpsmith = {{ path = "{(ROOT / "runtime").as_posix()}" }}\n'
    )
    empty = check_seconds("")
    cases = {
        "a kernel of 500 dense lines": function("kernel", "dense", 500),
        "5,000 dense lines in 50 device functions": "".join(function("device", f"part{n}", 100) for n in range(50)),
    }
    for name, source in cases.items():
        print(f"{name}: {check_seconds(source) - empty:.1f} s", flush=True)


if __name__ == "__main__":
    main()
