#!/usr/bin/env python3
"""Fails if the public API of `warpsmith` breaks a program that was written against the release.

usage: .ci/api/check.py                    compares this checkout with released.txt
       .ci/api/check.py --list CHECKOUT    prints the API of a checkout, as released.txt holds it
"""

import json
import os
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from listing import Listing, breaks

HERE = Path(__file__).resolve().parent


def api_of(checkout: Path) -> set[str]:
    metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=checkout))
    output = Path(metadata["target_directory"]) / "doc" / "warpsmith.json"
    output.unlink(missing_ok=True)
    command = ["cargo", "doc", "--quiet", "--locked", "--no-deps", "--all-features", "--package", "warpsmith"]
    subprocess.run(command, cwd=checkout, env=os.environ | {"RUSTDOC": str(HERE / "rustdoc-json")}, check=True)
    features = next(package["features"] for package in metadata["packages"] if package["name"] == "warpsmith")
    lines = {f"feature {name}" for name in features}
    lines |= {f"feature {name} enables {other}" for name, enabled in features.items() for other in enabled}
    return lines | Listing(json.loads(output.read_text())).lines


def lines_of(file: str) -> set[str]:
    return {line for line in (HERE / file).read_text().splitlines() if line and not line.startswith("#")}


def check() -> None:
    released, harmless = lines_of("released.txt"), lines_of("harmless.txt")
    found = set(breaks(released, api_of(HERE.parent.parent)))
    problems = sorted(found - harmless) + [f"no longer found: {line}" for line in sorted(harmless - found)]
    if problems:
        advice = "Mend each break. If no program can notice a change, copy its line to .ci/api/harmless.txt and say why."
        sys.exit("\n".join([*problems, advice]))
    print(f"the {len(released)} lines of the released API hold")


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            check()
        case ["--list", checkout]:
            print(*sorted(api_of(Path(checkout))), sep="\n")
        case _:
            sys.exit(__doc__)
