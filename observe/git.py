"""What a git command does to the working tree, and where it pushes."""

from __future__ import annotations

from observe.outputs import EVERYTHING, except_for
from observe.paths import last_part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from observe.action import Action

CURRENT_BRANCH = "HEAD"
SWITCHES = ("git checkout", "git switch", "git branch", "gh pr checkout")
_MAKES_A_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_FORCE = ("-f", "--force")


def _arguments(action: Action) -> tuple[str, list[str]]:
    texts = [word.shape for word in action.operands]
    return texts[0] if texts else "", texts[1:]


def _resets_all(action: Action, subcommand: str) -> bool:
    if subcommand == "reset":
        return action.has("--hard", "--merge")
    if subcommand == "apply":
        undone = action.feeder and action.feeder.texts == ["git", "diff", *action.feeder.texts[2:3]]
        return bool(undone) and action.has("-R", "--reverse") and not action.has("--cached", "--check")
    if subcommand == "read-tree":
        return action.has("--reset") and action.has("-u")
    if subcommand == "checkout" and any(word.text == "--" for word in action.words):
        return False
    is_switch = subcommand in ("checkout", "switch", "checkout-index")
    return (is_switch and action.has(*_FORCE, "--discard-changes")) or action.has("--pathspec-from-file")


def _checked_out(action: Action, arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Without `--`, the first word may be a branch; as a path that is not there it then has nothing to lose."""
    dashes = next((at for at, word in enumerate(action.words) if word.text == "--"), 0)
    if dashes:
        paths = action.words[dashes + 1 :]
        yield from _reverted([word.shape for word in paths], arguments[: len(arguments) - len(paths)])
    elif not action.has("-b", "-B", "--orphan", "--detach", "-t", "--track") and arguments:
        if "\0" not in arguments[0]:
            yield "may-revert", arguments[0]
        yield from _reverted(arguments[1:], arguments[:1])


def _reverted(pathspecs: list[str], commits: list[str]) -> Iterator[tuple[str, str]]:
    kind = "reverts" if commits in ([], ["HEAD"]) else "fetches"
    chosen = [path for path in pathspecs if not path.startswith((":!", ":^", ":(exclude)"))]
    yield from (("resets", ".") if path == ":/" else (kind, path) for path in chosen or ["."] * bool(pathspecs))


def git_effects(action: Action) -> Iterator[tuple[str, str]]:
    subcommand, arguments = _arguments(action)
    if subcommand in ("add", "commit", "stash"):
        return
    if _resets_all(action, subcommand):
        yield "resets", "."
    elif subcommand in ("checkout", "restore") and action.has("-p", "--patch"):
        return  # It asks about each change.
    elif subcommand in ("checkout", "restore") and action.has("--ours", "--theirs"):
        yield from (("settles", path) for path in arguments)
    elif subcommand == "mv" and arguments[1:]:
        *sources, target = arguments
        yield from (("moves", path) for path in sources)
        yield from [("replaces", target)] if len(sources) == 1 and not target.endswith("/") else []
        yield from (("replaces", f"{target}/{last_part(path.rstrip('/'))}") for path in sources)
    elif subcommand == "diff" and action.has("--no-index"):
        yield from (("reads", path) for path in arguments)
    elif subcommand == "checkout":
        yield from _checked_out(action, arguments)
    elif subcommand == "restore" and (action.has("-W", "--worktree") or not action.has("-S", "--staged")):
        yield from _reverted(arguments, action.values("-s", "--source"))
    elif subcommand == "rm" and action.has(*_FORCE) and not action.has("--cached"):
        yield from (("may-revert", path) for path in arguments)
    elif subcommand == "clean" and not action.has("-i", "--interactive"):
        kinds = ["cleans"] * (not action.has("-X")) + ["cleans-ignored"] * action.has("-x", "-X")
        spared = action.values("-e", "--exclude")
        rest = f"/{EVERYTHING}/{except_for(spared)}" if spared and not arguments and not action.has("-X") else ""
        yield from ((kind, path + rest) for kind in kinds for path in arguments or ["."])
    elif subcommand == "worktree" and arguments[1:]:
        if arguments[0] == "add":
            yield "creates", arguments[1]
        elif arguments[0] == "remove" and action.has(*_FORCE):
            yield from ((kind, arguments[1]) for kind in ("reverts", "cleans"))
    elif subcommand == "submodule" and arguments[:1] == ["deinit"] and action.has(*_FORCE):
        yield from (("reverts", path) for path in arguments[1:] or ["."])
    elif subcommand == "init" and arguments:
        yield "creates", arguments[0]
    elif subcommand == "clone" and arguments:
        yield "creates", arguments[1] if arguments[1:] else last_part(arguments[0]).removesuffix(".git")
    elif subcommand == "show":
        yield from (("reads", path.partition(":")[2]) for path in arguments)


def push_targets(action: Action) -> list[str]:
    """The remote branches, with `*` for all of them and CURRENT_BRANCH for wherever the current one goes.

    A branch that is named only at run time is most often the current one.
    """
    subcommand, arguments = _arguments(action)
    if "git subtree push" in action.heads:
        return [arguments[-1].rpartition(":")[2]]
    if action.program != "git" or subcommand != "push":
        return []
    if action.has("--all", "--branches", "--mirror"):
        return ["*"]
    refspecs = arguments[not action.has("--repo") :]
    if not refspecs:
        return [] if action.has("--tags") else [CURRENT_BRANCH]
    targets = [refspec.lstrip("+").rpartition(":")[2] for refspec in refspecs if refspecs[0] != "tag"]
    named = [target.removeprefix("refs/").removeprefix("heads/") for target in targets]
    return [CURRENT_BRANCH if name in ("@", "\0") else name or "*" for name in named]


def branch_switched_to(action: Action) -> str:
    """For one of SWITCHES. After a plain `git checkout`, the name may also be a file's."""
    subcommand, arguments = _arguments(action)
    if action.program == "gh":
        return "\0"
    if subcommand == "branch":
        return arguments[0] if action.has("-m", "-M", "--move") and len(arguments) == 1 else ""
    gits_own = action.texts[: action.words.index(action.operands[0])]  # Git itself has -c and -C too.
    if made := [name for name in action.values(*_MAKES_A_BRANCH) if name not in gits_own]:
        return made[-1]
    if len(arguments) != 1 or arguments[0] == "." or "--" in action.texts:
        return ""
    return arguments[0].partition("/")[2] if action.has("-t", "--track") else arguments[0]


def _fetched_over(action: Action, remote: str, refspecs: list[str]) -> Iterator[tuple[str, str]]:
    for refspec in refspecs:
        source, _, branch = refspec.lstrip("+").partition(":")
        if branch and (refspec[0] == "+" or action.has(*_FORCE)):
            yield branch, source if remote == "." else f"{remote}/{source.removeprefix('refs/heads/')}"


def forced_moves(action: Action) -> Iterator[tuple[str, str]]:
    """Each ref that it sets whatever that holds now, with the new commit. Either may be CURRENT_BRANCH.

    A soft or mixed reset is none: it leaves the commits' changes in the working tree.
    """
    subcommand, arguments = _arguments(action)
    first, second, third, *_ = [*arguments, *[CURRENT_BRANCH] * 3]
    own = action.texts[action.words.index(action.operands[0]) :] if subcommand else []  # Git itself has -C too.
    if subcommand == "branch" and arguments and not action.has("-d", "-D", "--delete"):
        is_renamed = "-C" in own or action.has("-m", "-M", "--move", "--copy") or "-c" in own
        if action.has(*_FORCE, "-M") or "-C" in own:
            yield (second, first) if is_renamed and arguments[1:] else (first, second)
    elif subcommand in ("checkout", "switch", "worktree"):
        names = action.values("-C", "--force-create") if subcommand == "switch" else action.values("-B")
        names = names[action.texts[: -len(own)].count("-C") if subcommand == "switch" else 0 :]
        yield from ((name, third if subcommand == "worktree" else first) for name in names)
    elif subcommand == "reset" and action.has("--hard", "--keep", "--merge"):
        yield CURRENT_BRANCH, first
    elif subcommand == "update-ref" and arguments[1:] and not action.has("-d"):
        yield first, second
    elif subcommand in ("fetch", "pull"):
        yield from _fetched_over(action, first, arguments[1:])
