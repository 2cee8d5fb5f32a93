"""Times the installed hook: python -m benchmarks.hook CORPUS [--peer NAME=COMMAND]...

It builds a wheel, installs it, and runs the command that `scar install` wrote, on calls drawn from the transcripts
in CORPUS and moved into a real repository. Each round runs the floor and every hook on one payload, in a shuffled
order. The calls are only payloads: none is executed.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter

from benchmarks.payloads import sessions
from gate.hook import respond
from gate.index import GATE_FILE, current_version, version_folder
from gate.index_file import IndexFile, encode
from gate.rule import Rule
from gate.rule_file import builtin_rules
from observe.event import Json
from observe.home import BUNDLE
from observe.log import timestamp
from scartissue.hook_command import GONE_ANSWER
from scartissue.terminal import print_table

FILES = 20_000
RULES = 10_000
LATE_CALLS = 5_000
FLOOR, OURS, LOADED = "floor", "Scartissue", "loaded"


@dataclass
class RealCall:
    before: Json
    after: Json

    @property
    def tool(self) -> str:
        return str(self.before["tool_name"])

    def payloads(self, project: Path) -> list[Json]:
        """Those of its hooks, moved from the directory in which it ran."""
        result = {key: self.before[key] for key in ("tool_name", "tool_input", "tool_use_id")} | {"tool_response": ""}
        batch = {"hook_event_name": "PostToolBatch", "tool_calls": [result]}
        sent = [self.before, self.after, *([batch] if "tool_calls" not in self.after else [])]
        moved = json.dumps(sent).replace(json.dumps(self.before["cwd"] or "\0")[1:-1], str(project))
        return [payload | {"session_id": "bench", "cwd": str(project)} for payload in json.loads(moved)]


def read_calls(corpus: Path) -> list[RealCall]:
    started, calls = {}, []
    for _, payloads in sessions(corpus):
        for payload in payloads:
            del payload["timestamp"]  # Claude Code sends none, and the hook would look for another client.
            call_id = payload.get("tool_calls", [payload])[0].get("tool_use_id")
            if payload["hook_event_name"] == "PreToolUse":
                started[call_id] = payload
            elif call_id in started:
                calls.append(RealCall(started.pop(call_id), payload))
    return calls


@dataclass
class Bench:
    home: Path
    project: Path
    commands: dict[str, str]

    def run(self, command: str, payload: Json) -> float:
        data = json.dumps({"session_id": "bench", "transcript_path": "", "cwd": str(self.project)} | payload).encode()
        with TemporaryFile() as output:
            start = perf_counter()
            subprocess.run(["sh", "-c", command], input=data, cwd=self.project, stdout=output, check=True)
            taken = perf_counter() - start
            output.seek(0)
            if GONE_ANSWER.encode() in (answer := output.read()) or b" unchecked" in answer:
                raise SystemExit(f"A broken hook is not worth timing: {answer!r}")
        return taken


def _quiet(*command: object, cwd: Path | None = None) -> None:
    subprocess.run([str(word) for word in command], cwd=cwd, check=True, capture_output=True)


def _large_repository(folder: Path) -> None:
    for number in range(FILES):
        path = folder / f"src/part{number % 200}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number}\n")
    for step in (["init", "-b", "topic"], ["add", "."], ["commit", "-m", "Start"]):
        _quiet("git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", *step, cwd=folder)


def _install(folder: Path) -> Bench:
    _quiet("uv", "build", "--wheel", "--out-dir", folder / "dist", BUNDLE)
    _quiet("uv", "venv", "--python", sys.executable, folder / "tool")
    _quiet("uv", "pip", "install", "--python", folder / "tool", *folder.glob("dist/*.whl"))
    home = folder / "home"
    _large_repository(home / "project")
    for name in [name for name in os.environ if name.startswith(("PYTHON", "CLAUDE", "SCAR"))]:
        del os.environ[name]
    os.environ["HOME"] = str(home)
    _quiet(folder / "tool/bin/scar", "install", cwd=home / "project")
    [group] = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]["PreToolUse"]
    floor = shlex.join([str(folder / "tool/bin/python"), "-I", "-S", "-c", "pass"])
    return Bench(home, home / "project", {FLOOR: floor, OURS: group["hooks"][0]["command"]})


def _many_rules(calls: Sequence[RealCall], project: str, random: Random) -> Iterator[Rule]:
    """As a fleet would learn them: about real programs and files, in 100 projects of which this is one."""
    template = builtin_rules()[0]
    for number in range(RULES):
        call = random.choice(calls)
        program, *rest = str(call.before["tool_input"].get("command", "")).split()[:2] or [""]
        about: Json = {"program": program, "flag": f"--flag{number}"} | ({"subcommand": rest[0]} if rest else {})
        when = about if program else {"tool": call.tool, "path": f"./src/file{number}.py"}
        scope = project if number % 100 == 0 else f"example.com/team/project{number % 100}"
        yield {**template, "id": f"learned{number}", "origin": "learned", "when": [when], "project": scope}


def _load(bench: Bench, calls: Sequence[RealCall], random: Random) -> None:
    """A second home with many rules, a log of 1 GB, and a long session behind it."""
    usual, home = bench.home / ".scartissue", bench.home / "loaded"
    shutil.copytree(usual, home)
    index = Path(version_folder(str(home), current_version(str(home))), GATE_FILE)
    with index.open("rb") as file:
        settings = IndexFile(file).settings
    index.unlink()
    index.write_bytes(encode([*builtin_rules(), *_many_rules(calls, str(bench.project), random)], settings))
    for call in calls[:LATE_CALLS]:
        for payload in call.payloads(bench.project):
            respond(str(home), json.dumps(payload).encode())
    with (home / f"log/{timestamp()[:10]}.jsonl").open("ab") as log:
        line = b'{"v":1,"type":"prompt","id":"filler","text":"%s"}\n' % (b"x" * 1000)
        log.writelines(line * 1000 for _ in range(1000))
    bench.commands[LOADED] = bench.commands[OURS].replace(str(usual), str(home))


def _pre(tool: str, **tool_input: object) -> Json:
    return {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": tool_input, "tool_use_id": "large"}


def _special_cases(bench: Bench) -> dict[str, Json]:
    source = "\n".join(path.read_text(encoding="utf-8") for path in sorted(Path(BUNDLE, "learn").glob("*.py")))
    return {
        "A 1 MB Write": _pre("Write", file_path=f"{bench.project}/new.py", content=(source * 20)[:1_000_000]),
        "A 25 kB command": _pre("Bash", command=f"cat > new.py <<'END'\n{source[:25_000]}\nEND\npython3 new.py"),
        "Session start": {"hook_event_name": "SessionStart", "source": "startup"},
        "Stop": {"hook_event_name": "Stop", "last_assistant_message": "I have renamed the function."},
    }


def measure(bench: Bench, calls: Sequence[RealCall], rounds: int, random: Random) -> dict[str, dict[str, list[float]]]:
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def each(names: Sequence[str], time: Callable[[str], float]) -> dict[str, float]:
        return {name: time(name) for name in random.sample(names, len(names))}

    def note(row: str, taken: dict[str, float]) -> None:
        for name, seconds in taken.items():
            times[row][name].append(seconds)

    def on(payload: Json, names: Sequence[str]) -> dict[str, float]:
        return each(names, lambda name: bench.run(bench.commands[name], payload))

    on(calls[0].payloads(bench.project)[0], list(bench.commands))
    for call in random.sample(calls, rounds):
        before, *after = call.payloads(bench.project)
        taken = on(before, list(bench.commands))
        note("PreToolUse, shell" if call.tool == "Bash" else "PreToolUse, other tools", taken)
        note("PreToolUse, the real mix", taken)
        later = [on(payload, [OURS, LOADED]) for payload in after]
        total = {name: taken[name] + sum(one[name] for one in later) for name in (OURS, LOADED)}
        note("All the hooks of a call", {FLOOR: taken[FLOOR], **total})
    scar = shlex.quote(str(bench.home.parent / "tool/bin/scar"))
    for _ in range(rounds // 5):
        for row, payload in _special_cases(bench).items():
            note(row, on(payload, [FLOOR, OURS]))
        for arguments in ("--help", "check 'git status'"):
            pair = {FLOOR: bench.commands[FLOOR], OURS: f"{scar} {arguments}"}
            note(f"scar {arguments}", {name: bench.run(command, {}) for name, command in pair.items()})
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of unpacked transcripts")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random, calls = Random(arguments.seed), read_calls(arguments.corpus)
    # Not in the system's temporary folder, where the guards have less to check.
    with TemporaryDirectory(dir=Path.home()) as folder:
        bench = _install(Path(folder))
        _load(bench, calls, random)
        bench.commands |= dict(peer.split("=", 1) for peer in arguments.peer)
        times = measure(bench, calls, arguments.rounds, random)
    names = [name for name in bench.commands if name != FLOOR]

    def cell(row: dict[str, list[float]], name: str) -> str:
        floor = median(row[FLOOR])
        return f"{median(row[name]) / floor:.2f} ({quantiles(row[name], n=100)[-1] / floor:.1f})" if row[name] else ""

    rows = [
        [title, f"{median(row[FLOOR]) * 1000:.1f}", *(cell(row, name) for name in names)]
        for title, row in times.items()
    ]
    print_table(["Median (p99) over the floor's median", "Floor, ms", *names], rows)


if __name__ == "__main__":
    main()
