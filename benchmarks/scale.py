"""Times the commands that read the whole history. Each PATH is a folder of transcripts.

python -m benchmarks.scale scan PATH...
python -m benchmarks.scale nightly PATH... [--calls N]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.large_log import DAYS, Team, templates_of
from learn.candidate import load_candidates
from scartissue.terminal import print_table, say

PROMOTED = 50
# Linux counts what a process held when it forked towards its child's peak, so a small process starts the command.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "use = resource.getrusage(resource.RUSAGE_CHILDREN); print(use.ru_utime + use.ru_stime, use.ru_maxrss)"
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor: float
    memory: float = 0  # The largest process at its peak, in MiB.

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.processor + other.processor, max(self.memory, other.memory))

    def row(self, name: str) -> list[str]:
        return [name, f"{self.seconds:.1f}", f"{self.processor:.1f}", f"{self.memory:.0f}" if self.memory else ""]


def scar(home: str, *arguments: object) -> Cost:
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "scartissue", *map(str, arguments)]
    start = time.perf_counter()
    output = subprocess.check_output(command, env=os.environ | {"SCAR_HOME": home})
    processor, peak = map(float, output.split())
    return Cost(time.perf_counter() - start, processor, peak / (2**20 if sys.platform == "darwin" else 2**10))


def _json_pass(paths: Sequence[Path]) -> Cost:
    start, processor = time.perf_counter(), time.process_time()
    for file in (file for path in paths for file in path.rglob("*.jsonl")):
        with file.open("rb") as lines:
            for line in lines:
                with suppress(ValueError):
                    json.loads(line)
    return Cost(time.perf_counter() - start, time.process_time() - processor)


def _show(costs: dict[str, Cost], part: Cost, whole: Cost) -> None:
    print_table(["What", "Seconds", "Processor seconds", "MiB"], [cost.row(name) for name, cost in costs.items()])
    clock, processor = part.seconds / whole.seconds, part.processor / whole.processor
    say(f"Ratio: {clock:.3f} by the clock, {processor:.3f} by processor time")


def scan(home: str, paths: Sequence[Path]) -> None:
    before, scanned, after = _json_pass(paths), scar(home, "scan", *paths), _json_pass(paths)
    floor = Cost((before.seconds + after.seconds) / 2, (before.processor + after.processor) / 2)
    _show({"json.loads on every line": floor, "scar scan": scanned}, scanned, floor)


def _megabytes(home: str, pattern: str) -> str:
    return f"{sum(path.stat().st_size for path in Path(home).glob(pattern)) / 1e6:,.0f} MB"


def nightly(home: str, paths: Sequence[Path], calls: int, seed: int) -> None:
    team = Team(templates_of(paths, seed), calls, seed)
    for _ in range(DAYS):
        team.work_a_day(home)
    say(f"{team.calls:,} calls in {_megabytes(home, 'log/*')} of JSONL")
    learned, compiled = scar(home, "learn"), scar(home, "compile")
    candidates = load_candidates(home)
    parquet, database = _megabytes(home, "log/*"), _megabytes(home, "*.duckdb")
    say(f"{len(candidates):,} candidates, {parquet} of Parquet, {database} of database")
    scar(home, "promote", *(one["id"] for one in candidates[:PROMOTED]))
    costs = {"learn": learned, "compile": compiled}
    for when in ("a day later", "the day after"):
        team.work_a_day(home)
        costs |= {f"{command}, {when}": scar(home, command) for command in ("learn", "compile")}
    _show(costs, costs["learn, a day later"] + costs["compile, a day later"], learned + compiled)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["scan", "nightly"])
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument(
        "--calls", type=int, default=1_000_000, help="in the year's log; each takes about 1.3 kB of disk"
    )
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with TemporaryDirectory() as home:
        scar(home, "scan", "--sample")  # It leaves nothing behind but bytecode, which any user's second run has.
        if options.what == "scan":
            scan(home, options.paths)
        else:
            nightly(home, options.paths, options.calls, options.seed)


if __name__ == "__main__":
    main()
