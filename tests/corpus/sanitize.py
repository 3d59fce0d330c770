#!/usr/bin/env python3
"""Runs the corpus on a GPU, plainly and under compute-sanitizer, and prints a Markdown table.

    cargo build --example corpus_case
    tests/corpus/sanitize.py target/debug/examples/corpus_case
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

SECONDS = 30
TOOLS = {"racecheck": [], "synccheck": [], "initcheck": []}


def run(command: list[str]) -> str:
    environment = {**os.environ, "WARPSMITH_DEVICE": "cuda"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=SECONDS, check=False)
    return done.stdout + done.stderr


def answer(command: list[str]) -> str:
    output = run(command)
    found = re.search(r"(right|wrong) answer", output)
    if not found:
        raise RuntimeError(f"{command} failed:\n{output}")
    return found[1]


def complaining_tools(command: list[str]) -> str:
    tools = []
    for tool, options in TOOLS.items():
        output = run(["compute-sanitizer", "--tool", tool, *options, *command])
        summary = re.search(r"SUMMARY: (\d+) ", output)
        if not summary or (summary[1] == "0" and " answer on " not in output):
            raise RuntimeError(f"{tool} did not run {command}:\n{output}")
        if summary[1] != "0":
            tools.append(tool)
    return ", ".join(tools) or "nothing"


def row(program: str, listing: str) -> str:
    name, finding, may_hang = listing.split("\t")
    bug, twin = [program, name, "bug"], [program, name, "twin"]
    on_bug = ["not run: may hang", ""] if may_hang == "true" else [answer(bug), complaining_tools(bug)]
    return " | ".join(["", f"`{name}`", finding, *on_bug, answer(twin), complaining_tools(twin), ""]).strip()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = sys.argv[1]
    # Only recent versions look for unwritten shared memory.
    if "--initcheck-address-space" in run(["compute-sanitizer", "--help"]):
        TOOLS["initcheck"] = ["--initcheck-address-space", "shared"]
    print(f"Options: {TOOLS}\n")
    print("| Case | Simulator | Bug's answer | Sanitizer on the bug | Twin's answer | Sanitizer on the twin |")
    print("|---|---|---|---|---|---|")
    with ThreadPoolExecutor(max_workers=12) as pool:
        for line in pool.map(lambda listing: row(program, listing), run([program]).splitlines()):
            print(line, flush=True)


if __name__ == "__main__":
    main()
