"""Which of a program's arguments are files, and what it does to them. A program that is not here does nothing."""

from __future__ import annotations

from observe.outputs import EVERYTHING, MAX_LISTED, found_paths, name_filters, printed_text, printed_words
from observe.paths import last_part, resolve
from observe.programs import FIND_ACTIONS, INTERPRETERS, word_table
from observe.words import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from observe.action import Action

    # A kind of effect, and a path as it was written.
    Named = Iterator[tuple[str, str]]


# Programs that do the same to every operand.
_ON_OPERANDS = (
    word_table("del del-cli erase rd remove-item ri rimraf rm shred srm unlink", "deletes")
    | word_table(
        "base32 base64 bat batcat cat cmp code column comm cut diff emacs fold gc get-content gzip head", "reads"
    )
    | word_table(
        "hexdump iconv less more nano nl nvim od open paste rev sort strings tac tail uniq vi view vim", "reads"
    )
    | word_table("7z bzip2 compress-archive pbcopy xclip xxd xz zcat zip", "reads")
    | word_table("mkdir md new-item ni touch", "creates")
    | word_table("clear-content clc", "empties")
    | word_table("out-file set-content sponge tee", "overwrites")
    | word_table("add-content", "modifies")
)
# Their first operand is a pattern or a script, unless one of these flags gave it.
_AFTER_A_PATTERN = dict.fromkeys(("ack", "ag", "egrep", "fgrep", "grep", "rg", "sed"), ("-e", "-f", "--regexp")) | {
    "awk": ("-f",),
    "jq": ("-f",),
    "select-string": (),
    "yq": (),
}
_VALUE_FILES = {
    "curl": {"-T": "reads", "--upload-file": "reads", "-o": "overwrites", "--output": "overwrites"},
    "openssl": {"-out": "creates", "-keyout": "creates"},
    "sort": {"-o": "modifies", "--output": "modifies"},
    "wget": {"-O": "overwrites", "--output-document": "overwrites", "--post-file": "reads", "--body-file": "reads"},
}
# In PowerShell the word after one of these is no file.
_TEXT_PARAMETERS = ("-encoding", "-erroraction", "-ea", "-exclude", "-filter", "-include", "-itemtype", "-value")
_REDIRECTED = {"<": "reads", ">": "overwrites", ">>": "modifies", "2>": "modifies"}
_SILENT = (":", "true", "cat", "echo", "printf")


def _operands(action: Action) -> list[str]:
    if action.tool != "PowerShell":
        return [word.shape for word in action.operands]
    pairs = zip(action.words, action.words[1:], strict=False)
    texts = [word for flag, word in pairs if flag.text.lower() in _TEXT_PARAMETERS]
    switches = [word for word in action.operands if len(word.text) == 2 and word.text[0] == "/"]
    given = [word.shape for word in action.operands if word not in texts + switches]
    if filters := name_filters(action):
        depth = f"{EVERYTHING}/" * action.has("-recurse", "-r")
        folders = [path.removesuffix("*").rstrip("/") or "." for path in given if path not in filters]
        given = [f"{folder}/{depth}{name}" for folder in folders for name in filters]
    piped = printed_words(action.feeder) if action.feeder and not given else []
    return given or ([word.shape for word in piped] if piped else [UNKNOWN] if piped is None else [])


def _plain(action: Action) -> Named:
    kind = _ON_OPERANDS[action.program]
    if action.has("-append") or (action.program == "tee" and action.has("-a", "--append")):
        kind = "modifies"
    operands = _operands(action)
    if action.program == "zip" and "-x" in action.texts:  # All that follows is left out.
        operands = [word.shape for word in action.words[: action.texts.index("-x")] if word in action.operands]
    return ((kind, path) for path in (operands[:1] if action.program.endswith("-content") else operands))


def _filter(action: Action) -> Named:
    operands = [path for path in _operands(action) if path]  # BSD's sed takes -i ''.
    named = sum(flag in ("--arg", "--argjson", "--slurpfile", "--rawfile") for flag in action.flags)  # jq's take two.
    files = operands[named + (not action.has(*_AFTER_A_PATTERN[action.program])) :]
    in_place = action.program in ("awk", "sed", "yq") and action.has("-i", "--in-place", "--inplace")
    if in_place or not action.has("-l", "-c", "-q", "--files") or action.program in ("awk", "jq", "sed", "yq"):
        yield from (("modifies" if in_place else "reads", path) for path in files)


def _copy(action: Action) -> Named:
    paths = _operands(action) + action.values("-t", "--target-directory")
    if len(paths) < 2:
        return
    *sources, target = paths
    is_move = action.program in ("mv", "move-item", "move", "rename-item") or action.has("--remove-source-files")
    if action.program != "ln":
        yield from (("deletes" if target == "/dev/null" else "moves" if is_move else "reads", one) for one in sources)
    kind = "empties" if sources == ["/dev/null"] else "replaces" if is_move else "overwrites"
    if action.has("--no-clobber", "--ignore-existing") or (action.has("-n") and action.program in ("cp", "mv")):
        kind = "creates"
    if len(sources) == 1 and not target.endswith(("/", ".")) and not action.has("-t"):
        yield kind, target
    for source in sources:
        is_contents = action.program == "rsync" and source.endswith("/")
        yield kind, target if is_contents else f"{target}/{last_part(source.rstrip('/'))}"
    if any(flag.startswith("--del") for flag in action.flags):
        into = "" if sources[0].endswith(("/", "/.")) or sources[0] == "." else f"/{last_part(sources[0])}"
        yield "deletes", f"{target.rstrip('/')}{into}/{EVERYTHING}"


def _permissions(action: Action) -> Named:
    operands = _operands(action)
    has_mode = action.program != "chmod" or not any(flag in ("-x", "-r", "-w") for flag in action.flags)
    return (("permits", path) for path in operands[has_mode:])


def _truncate(action: Action) -> Named:
    grows = any(size.startswith(("+", ">")) for size in action.values("-s", "--size"))
    return (("modifies" if grows else "empties", path) for path in _operands(action))


def _dd(action: Action) -> Named:
    given = dict(path.partition("=")[::2] for path in _operands(action))
    paths = {name: action.home + path[1:] if path[:2] == "~/" else path for name, path in given.items()}
    yield "reads", paths.get("if", "")
    yield "empties" if paths.get("if", "").startswith("/dev/") else "overwrites", paths.get("of", "")


def _find(action: Action) -> Named:
    in_command = False
    for text in action.texts:
        in_command = text in FIND_ACTIONS or (in_command and text not in (";", "+"))
        if text != "-delete" or in_command:
            continue
        yield from (("deletes", word.shape) for word in found_paths(action))


def _tar(action: Action) -> Named:
    operands = _operands(action)
    letters = operands.pop(0) if operands and operands[:1] == action.texts[1:2] else ""
    if "c" in letters or action.has("-c", "--create"):
        archives = [operands.pop(0)] if "f" in letters and operands else action.values("-f", "--file")
        yield from (("overwrites", path) for path in archives if path != "-")
        folder = next(iter(action.values("-C", "--directory")), "")
        kind = "moves" if action.has("--remove-files") else "reads"
        yield from ((kind, f"{folder}/{path}" if folder and path[:1] != "/" else path) for path in operands)


def _sent_files(action: Action) -> Named:
    for flag, value in action.options:
        path = value.partition("@")[2].partition(";")[0]
        if flag.startswith(("-d", "-F", "--data", "--form", "--json")) and value.partition("@")[0][-1:] in ("", "="):
            yield "reads", action.home + path[1:] if path[:2] == "~/" else path


def _curl(action: Action) -> Named:
    yield from _sent_files(action)
    folder = next(iter(action.values("--output-dir")), ".")
    for address in _operands(action) if action.has("-O", "--remote-name", "--remote-name-all") else ():
        if "/" in address.rpartition("://")[2] and (name := last_part(address.partition("?")[0].partition("#")[0])):
            yield "creates" if UNKNOWN in name else "overwrites", f"{folder}/{name}"


def _openssl(action: Action) -> Named:
    """It prints a key unless it is told to print only the public part or nothing."""
    is_quiet = action.has("-pubout", "-pubin", "-nokeys") or (action.has("-noout") and not action.has("-text"))
    if action.texts[1:2] not in (["x509"], ["req"], ["verify"], ["dgst"], ["crl"]) and not is_quiet:
        yield from (("reads", path) for path in action.values("-in"))


def _remove_folder(action: Action) -> Named:
    if action.tool == "PowerShell":  # Elsewhere it removes only what is empty.
        yield from (("deletes", path) for path in _operands(action))


def _shown(action: Action) -> Named:
    if action.tool == "PowerShell":  # Elsewhere `type` looks for a program.
        yield from (("reads", path) for path in _operands(action))


def _pulled_settings(action: Action) -> Named:
    if "vercel env pull" in action.heads:
        yield "overwrites", (_operands(action)[2:] or [".env.local"])[0]


def _git(action: Action) -> Iterable[tuple[str, str]]:
    from observe.git import git_effects

    return git_effects(action)


def _interpreter(action: Action) -> Named:
    from observe.inline_code import file_effects

    if action.program in ("perl", "ruby") and action.has("-i"):
        yield from (("modifies", path) for path in _operands(action))
    yield from file_effects(action)


_READERS: dict[str, Callable[[Action], Iterable[tuple[str, str]]]] = {
    **dict.fromkeys(_ON_OPERANDS, _plain),
    **dict.fromkeys(_AFTER_A_PATTERN, _filter),
    **dict.fromkeys("copy copy-item cp ditto install ln move move-item mv rename-item rsync scp".split(), _copy),
    **dict.fromkeys(("chgrp", "chmod", "chown"), _permissions),
    **dict.fromkeys(INTERPRETERS, _interpreter),
    "curl": _curl,
    "dd": _dd,
    "find": _find,
    "git": _git,
    "openssl": _openssl,
    "rmdir": _remove_folder,
    "tar": _tar,
    "truncate": _truncate,
    "type": _shown,
    "vercel": _pulled_settings,
}


def _prints_nothing_new(action: Action) -> bool:
    """`: > file` and `git show HEAD:file > file` throw content away; other output takes its place as an edit does."""
    if action.program == "git":
        return any(head in action.heads for head in ("git show", "git cat-file"))
    if action.program == "cat":
        return [word.text for word in action.operands] == ["/dev/null"]
    return action.program in _SILENT and not printed_text(action).strip()


def _is_its_input(path: str, action: Action, own: list[tuple[str, str]]) -> bool:
    """In `sort f > f` and `cat f | sort > f`, the shell empties the file before it is read."""
    read = [resolve(name, action.cwd) for kind, name in own if kind == "reads"]
    feeder = action.feeder
    for _ in range(MAX_LISTED):
        if feeder:
            read += [effect.path for effect in feeder.effects if effect.kind == "reads"]
            feeder = feeder.feeder
    return bool(action.cwd) and resolve(path, action.cwd) in read


def program_effects(action: Action) -> Named:
    kinds = _VALUE_FILES.get(action.program, {})
    own = [(kinds[flag], value) for flag, value in action.options if flag in kinds and "$" not in value]
    if action.program in _READERS and not action.is_dry_run:
        own += _READERS[action.program](action)
    inputs = [*own, *(("reads", file.shape) for operator, file in action.redirects if operator == "<")]
    for operator, file in action.redirects:
        is_emptied = operator == ">" and (_prints_nothing_new(action) or _is_its_input(file.shape, action, inputs))
        yield "empties" if is_emptied else _REDIRECTED[operator], file.shape
    yield from own
