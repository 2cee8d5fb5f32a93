"""A learned rule in plain words. Values come from its condition and its repair, never from an error's text."""

from collections import defaultdict
from typing import Any

from gate.rule import Condition, Fix, Rule
from learn.hypothesis import Hypothesis
from learn.plain import quoted, slug
from learn.trials import SEQUENCE_FACTS
from learn.zsh import TRAPS_BY_PATTERN, Trap
from observe.paths import last_part

# For each symptom: what goes wrong, and what to do when no repair is known.
_TEMPLATES = {
    "": ("{call} keeps failing with the same error", "Find out why before you run it."),
    "rejected": ("The user keeps rejecting {call}", "Do without it, or say why it is needed."),
    "missing-program": ("{call} is not installed", "Use a program that is installed."),
    "missing-module": ("{call} lacks the module {imports}", "Use an environment that has it, or do without it."),
    "unknown-flag": ("{call} does not take {flag}", "Check its `--help` for another way."),
    "extra-operand": ("{call} does not take that many arguments", "Run it once for each, or check its `--help`."),
    "unknown-field": ("{call} has no JSON field {field}", "Run it with a bare `--json` to list the fields."),
    "unknown-subcommand": ("{call} is not a command", "Check the program's `--help`."),
    "unknown-script": ("{call} finds no such script or target", "List the project's scripts first."),
    "unmatched-glob": ("zsh refuses an unquoted {glob}", "Put the word in single quotes."),
    "shell-syntax": ("The shell cannot read an unquoted {glob}", "Put the word in single quotes."),
    "equals-word": ("zsh refuses an unquoted {unquoted}", "Put the word in single quotes."),
    "reserved-variable": ("zsh does not let {assigns} be set", "Give the variable another name."),
    "missing-directory": ("{call} does not find its folder", "The shell keeps its directory: use an absolute path."),
    "wrong-directory": ("{call} does not find its project", "Run it in the folder that holds the project's files."),
    "unknown-pathspec": ("{call} does not find its files", "Give paths from the current directory, or absolute ones."),
    "ignored-path": ("{call} refuses {path}, which git ignores", "Leave ignored files out of the commit."),
    "missing-path": ("{path} does not exist", "List the folder to find the right name."),
    "is-directory": ("{call} fails on folders", "List a folder with `ls` or Glob."),
    "too-large": ("{path} is too large to read whole", "Search it, or read it in pages with `offset` and `limit`."),
    "unknown-name": ("{call} does not know {value}", "Use one of the names that the tool lists."),
    "bad-parameters": ("{call} rejects a call", "Check the tool's schema."),
    "managed-python": ("{call} may not change the system's Python", "Use a virtual environment."),
    "retired-api": ("{call} asks GitHub for a retired API", "Name the fields with `--json`, or use `gh api`."),
    "not-read-first": (
        "Edits get refused because the file was not read",
        "Read a file before you edit or overwrite it.",
    ),
    "stale-read": ("Edits get refused because the file changed", "Read it again after a formatter or a command ran."),
    "text-not-found": ("Edits get refused because the old text differs", "Copy it from a fresh Read, tabs included."),
    "text-not-unique": ("Edits get refused because the old text repeats", "Include more lines, or set `replace_all`."),
}
# Where a condition holds one of these facts, it says something narrower or other than the template does.
_VARIANTS = {
    ("missing-program", "via"): "{via} does not find {call}",
    ("unknown-flag", "operand"): "{command} does not take {argument}",
    ("too-large", "extension"): "A {extension} file of {size} is too large to read whole",
    ("is-directory", "path"): "{path} is a folder, which {call} cannot open",
}
# Ids of lessons about files start with these, not with the tool.
_PATH_TROUBLES = {"missing-path": "missing", "too-large": "large", "is-directory": "folder"}
_CLAUSES = {
    "dir": ("in {}", "except in {}"),
    "branch": ("on the branch {}", "except on the branch {}"),
    "earlier": ("once {} has run", "unless {} has run"),
    "since_edit": ("once {} has run since the last edit", "unless {} has run since the last edit"),
    "via": ("through {}", "except through {}"),
    "path": ("on {}", "except on {}"),
    "name": ("on {}", "except on {}"),
    "extension": ("on {} files", "except on {} files"),
    "own_path": ("under a PATH of its own", "except under a PATH of its own"),
    "repeats_dir": ("when a path repeats the current folder", "unless a path repeats the current folder"),
    **dict.fromkeys(("flag", "option", "env", "parameter", "operand", "subcommand"), ("with {}", "without {}")),
}


def _value(test: Any) -> str:
    if isinstance(test, dict) and "all" in test:
        return ",".join(test["all"])
    first = test[0] if isinstance(test, list) else test
    return str(first.get("like", "") if isinstance(first, dict) else first)


def _command(when: Condition) -> str:
    name = _value(when.get("invoked_as") or when.get("program") or when["tool"])
    return f"{name} {_value(when['subcommand'])}" if "subcommand" in when else name


def subject(when: Condition) -> str:
    """`gh pr diff`, `cd web` or `Read`."""
    return f"{_command(when)} {_value(when['operand'])}" if "operand" in when else _command(when)


def name_of(rule: Rule) -> str:
    """The telling part of an id: gh-pr-diff-stat, missing-golangci-yml, no-timeout."""
    when, symptom = rule["when"][0], rule.get("symptom", "")
    values = {fact: _value(test) for fact, test in when.items()}
    if trap := TRAPS_BY_PATTERN.get(values.get("glob") or values.get("unquoted", "")):
        return f"unquoted-{trap.name}"
    path = last_part(values.get("path", "").removesuffix("/*"))
    if symptom in _PATH_TROUBLES:
        return slug(f"{_PATH_TROUBLES[symptom]} {path or values.get('extension') or subject(when)}")
    details = [values.get(fact, "").rpartition("=")[2] for fact in ("option", "parameter", "imports", "assigns")]
    if symptom == "bad-parameters":
        details = [values.get("parameter", "").partition("=")[0]]
    if flag := values.get("flag"):
        details.append(f"flag {flag}" if len(flag) == 2 else flag)
    if "repeats_dir" in when:
        details.append("repeated folder")
    if "tool" in when and not any(details):
        return slug(symptom or subject(when))
    words = [last_part(word).removeprefix("mcp__") for word in subject(when).split()]
    prefix = {"missing-program": "no", "rejected": "ask"}.get(symptom, "")
    return slug(" ".join([prefix, *words, *details, path])) or "call"


def _in_words(fact: str, test: Any) -> str:
    value = _value(test)
    if fact in ("glob", "unquoted") and value in TRAPS_BY_PATTERN:
        return TRAPS_BY_PATTERN[value].in_words
    if fact == "size":
        return f"{test['over'] // 1000:,} kB or more"
    if fact == "glob":
        return f"{quoted(value)}, which matches no file"
    if fact == "dir" and value in (".", "./*"):
        return "the top folder" if value == "." else "a subfolder"
    if fact == "path" and isinstance(test, dict) and value.endswith("/*"):
        return f"a file in {quoted(value.removesuffix('*').removeprefix('*/'))}"
    return quoted(value)


def _template(guess: Hypothesis) -> str:
    if guess.is_unexplained and guess.symptom != "rejected":
        return _TEMPLATES[""][0]
    if guess.symptom == "missing-path" and not isinstance(guess.when["path"], str):
        return "{call} keeps asking for {path} that does not exist"
    if guess.symptom == "too-large" and isinstance(guess.when.get("path"), dict):
        return "{call} keeps failing on {path} that is too large to read whole"
    variants = (text for (kind, fact), text in _VARIANTS.items() if kind == guess.symptom and fact in guess.when)
    return next(variants, _TEMPLATES[guess.symptom][0])


def _sentence(hypothesis: Hypothesis, guess: Hypothesis) -> str:
    when, template = hypothesis.when, _template(guess)
    values = {fact: _in_words(fact, test) for fact, test in when.items()}
    values |= {"call": quoted(subject(when)), "command": quoted(_command(when))}
    values["argument"] = values.get("flag") or values.get("operand", "")
    said = {"subcommand", "operand", *(["flag"] if "{argument}" in template else [])}
    for name, fact in (("field", "option"), ("value", "parameter")):
        if f"{{{name}}}" in template and fact in when:
            values[name] = quoted(_value(when[fact]).partition("=")[2])
            said.add(fact)
    unsaid = [fact for fact in when if fact in _CLAUSES and fact not in said and f"{{{fact}}}" not in template]
    clauses = [_CLAUSES[fact][when[fact] is False].format(values[fact]) for fact in unsaid]
    for exception in hypothesis.unless[len(guess.unless) :]:
        clauses += [_CLAUSES[fact][test is not False].format(_in_words(fact, test)) for fact, test in exception.items()]
    return " ".join([template.format_map(defaultdict(lambda: "a file", values)), *clauses])


def reason(hypothesis: Hypothesis, guess: Hypothesis, sessions: int) -> str:
    return f"{_sentence(hypothesis, guess)} (seen in {'one session' if sessions == 1 else f'{sessions} sessions'})."


def foreseen_reason(trap: Trap) -> str:
    return f"{_sentence(trap.hypothesis, trap.hypothesis)} (not seen yet, but the shell here is zsh)."


def _repair(fix: Fix) -> str:
    if "replace" in fix:
        old = quoted(fix["replace"].replace(" *", " N"))
        return f"use {quoted(fix['with'])} in place of {old}" if fix["with"] else f"leave out {old}"
    if "quote" in fix:
        return "put the word in quotes"
    if "add" in fix:
        return f"add {quoted(fix['add'])}"
    if "directory" in fix:
        return "run it in " + ("the top folder" if fix["directory"] == "." else quoted(fix["directory"]))
    if "path" in fix:
        return f"use {quoted(fix['path'])}"
    settings = " and ".join(quoted(f"{name}={value}") for name, value in fix["set"].items())
    return f"read it in pages, with `offset` and {settings}" if "limit" in fix["set"] else f"set {settings}"


def instead(hypothesis: Hypothesis, guess: Hypothesis, fix: Fix | None) -> str:
    needed = [test for exception in hypothesis.unless for fact, test in exception.items() if fact in SEQUENCE_FACTS]
    if needed:
        return f"What worked: run {quoted(needed[0])} first."
    if spoiler := next((hypothesis.when[fact] for fact in SEQUENCE_FACTS if fact in hypothesis.when), ""):
        return f"What worked: run it before {quoted(spoiler)}."
    if fix:
        return f"What worked: {_repair(fix)}."
    return _TEMPLATES["" if guess.is_unexplained and guess.symptom != "rejected" else guess.symptom][1]
