"""Programs that run other programs, and what each of them would start."""

from __future__ import annotations

from observe.action import Action
from observe.effects import VOLUMES
from observe.outputs import MAX_LISTED, found_paths, printed_words
from observe.paths import last_part, resolve
from observe.programs import FIND_ACTIONS, SHELLS
from observe.words import Word, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # The words of a command, or the text of a script.
    Inner = list[Word] | str

# Where we take an unknown machine's home folder to be.
REMOTE_HOME = "/home/remote"


def _table(names: str, own_operands: int) -> dict[str, int]:
    return dict.fromkeys(names.split(","), own_operands)


# With the number of their own operands that come before the command.
_WRAPPERS = (
    _table("arch,builtin,busybox,caffeinate,chronic,command,coproc,cross-env,doas,env,exec,ionice,nice,noglob,nohup", 0)
    | _table("pkexec,rtk,runuser,screen,setsid,sshpass,stdbuf,strace,sudo,time,unbuffer,xargs,xvfb-run", 0)
    | _table("!,{,do,elif,else,if,then,until,while", 0)  # Keywords, where the grammar took them for programs.
    | _table("chroot,flock,gtimeout,railway run,rtk proxy,taskset,timeout", 1)
)
# These also choose where the program is found.
_LAUNCHERS = (
    _table("bunx,npx,pnpx,shx,uvx", 0)
    | _table("bun x,bundle exec,conda run,hatch run,npm exec,pdm run,pipenv run,pipx run,pnpm dlx,pnpm exec", 1)
    | _table("poetry run,rye run,uv run,yarn dlx,yarn exec", 1)
    | _table("direnv exec,uv tool run", 2)
)
_IN_CONTAINERS = (
    _table("wsl", 0)
    | _table("ddev exec,heroku run", 1)
    | _table("docker exec,docker run,docker-compose exec,docker-compose run,kubectl exec,oc exec", 2)
    | _table("docker compose exec,docker compose run,docker container exec,docker container run", 3)
)
_COMMAND_AFTER_DASHES = frozenset(
    "aws-vault exec,doppler run,dotenv,dotenvx run,infisical run,kubectl exec,kubectl run,mise exec,mise x,oc exec"
    ",op run".split(",")
)
# These hand the rest of their words, joined, to a shell.
_JOINERS = (
    _table("eval,iex,invoke-expression,parallel,watch", 0)
    | _table("ssh,tmux new,tmux new-session,tmux new-window,tmux send,tmux send-keys,tmux split-window", 1)
    | _table("git submodule foreach", 2)
)
_SCRIPT_FLAGS = {
    **dict.fromkeys(("flock", "runuser", "script", "su"), ("-c", "--command")),
    "env": ("-S", "--split-string"),
    **dict.fromkeys(("fly ssh", "flyctl ssh"), ("-C", "--command")),
    "gcloud compute": ("--command",),
    "vagrant ssh": ("-c", "--command"),
    "git rebase": ("-x", "--exec"),
    "nix-shell": ("--run", "--command"),
    "npx": ("-c", "--call"),
}
_ON_OTHER_MACHINES = frozenset("fly ssh,flyctl ssh,gcloud compute,kubectl run,ssh,vagrant ssh".split(","))
_WINDOWS_SHELLS = {"cmd": ("/c", "//c", "/k"), "powershell": ("-c", "-command"), "pwsh": ("-c", "-command")}
# `pnpm prisma`, `python -m twine`, `php artisan`: runners that are given one of these by name.
_RUNNERS = (
    "bun",
    "ddev",
    "lando",
    "node",
    "npm",
    "php",
    "pnpm",
    "python",
    "python3",
    "ruby",
    "sail",
    "symfony",
    "yarn",
)
# The words of their own that may come before that name.
_BEFORE_THE_NAME = {"run": 1, "workspace": 2}
_RUN_BY_NAME = frozenset(
    "alembic artisan cdk changeset console django drizzle-kit firebase flask knex lerna manage.py netlify prisma rails"
    " rake rimraf scar semantic-release sequelize sequelize-cli serverless sls sst supabase twine typeorm vercel vsce"
    " drush eas np php release-it scartissue scartissue.cli shx ts-node tsx wp wrangler".split()
)
_FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")
_COMMANDS = _WRAPPERS | _LAUNCHERS | _IN_CONTAINERS
_KNOWN = frozenset(
    name.partition(" ")[0]
    for table in (_COMMANDS, _COMMAND_AFTER_DASHES, _JOINERS, _SCRIPT_FLAGS, _WINDOWS_SHELLS, _RUNNERS, SHELLS)
    for name in table
) | {"fd", "find"}


def _name_in(table: dict[str, int] | frozenset[str], action: Action) -> str:
    return next((head for head in reversed(action.heads) if head in table), "")


def _rest(outer: Action, first: Word) -> list[Word]:
    """The words from `first` on. What follows it stops being the wrapper's own."""
    at = outer.words.index(first)
    own = Action(outer.tool, outer.cwd, outer.words[: at + 1])
    outer.flags, outer.options, outer.operands = own.flags, own.options, own.operands
    return outer.words[at:]


def _filled(words: list[Word], mark: str, inputs: list[Word], append: bool) -> Iterator[list[Word]]:
    """A command with its input in place of a mark such as {}, or at its end."""
    if not any(mark in word.text for word in words):
        yield words + inputs if append else words
        return
    for given in inputs[:MAX_LISTED]:
        yield [Word(word.text.replace(mark, given.text), shape=word.shape.replace(mark, given.shape)) for word in words]


def _piped(action: Action) -> list[Word]:
    if action.stdin:
        items = action.stdin.splitlines() if action.has("-I", "-i", "-d", "--replace") else action.stdin.split()
        return [Word(text) for text in items[:MAX_LISTED]]
    return (printed_words(action.feeder) if action.feeder else None) or [unknown("$INPUT")]


def _found_commands(action: Action) -> Iterator[list[Word]]:
    command: list[Word] | None = None
    for word in [*action.words, Word(";")]:
        if command is None:
            command = [] if word.text in (FIND_ACTIONS if action.program == "find" else _FD_ACTIONS) else None
        elif word.text in (";", "+"):
            yield from _filled(command, "{}", found_paths(action), append=action.program == "fd")
            command = None
        else:
            command.append(word)


def _command(action: Action) -> list[Word]:
    dashes = [at for at, word in enumerate(action.words[:-1]) if word.text == "--"]
    if dashes and _name_in(_COMMAND_AFTER_DASHES, action):
        return _rest(action, action.words[dashes[0] + 1])
    if name := _name_in(_COMMANDS, action):
        if name == "command" and action.words[1:2] and action.words[1].text in ("-v", "-V"):
            return []
        for word in action.operands[_COMMANDS[name] :]:
            variable, equals, value = word.text.partition("=")
            if equals and variable.isidentifier():
                action.env = action.env | {variable: value}
            elif word.text != "-":
                return _rest(action, word)
    elif action.program in _RUNNERS:
        at = _BEFORE_THE_NAME.get(action.operands[0].text, 0) if action.operands else 0
        named = [word for word in action.words[1:] if word.text in action.values("-m")] or action.operands[at : at + 1]
        if named and last_part(named[0].text) in _RUN_BY_NAME:
            return [word for word in _rest(action, named[0]) if word.text != "--" or not at]
    return []


def _joined_scripts(action: Action, own_operands: int) -> Iterator[str]:
    if len(action.operands) <= own_operands:
        yield action.stdin
        return
    words = _rest(action, action.operands[own_operands])
    commands = [words]
    if action.program == "parallel":
        cut = next((at for at, word in enumerate(words) if word.text == ":::"), len(words))
        commands = list(_filled(words[:cut], "{}", words[cut + 1 :] or _piped(action), append=True))
    yield from (" ".join(word.text for word in command) for command in commands)


def _git_alias(action: Action) -> Inner:
    """One that the command itself defines with -c."""
    defined = dict(value.partition("=")[::2] for value in action.values("-c"))
    meaning = defined.get(f"alias.{action.operands[0].text}", "") if action.operands else ""
    if not meaning or meaning[0] == "!":
        return meaning[1:]
    return [Word("git"), *map(Word, meaning.split()), *action.words[action.words.index(action.operands[0]) + 1 :]]


def inner_commands(action: Action) -> Iterator[Inner]:
    if action.program not in _KNOWN:
        return
    if action.program in SHELLS:
        is_given = action.operands and not action.has("-s") and action.operands[0].text != "-"
        yield (action.operands[0].text if action.has("-c") else "") if is_given else action.stdin
    elif action.program in _WINDOWS_SHELLS:
        texts = [word.text for word in action.words]
        starts = [at for at, text in enumerate(texts) if text.lower() in _WINDOWS_SHELLS[action.program]]
        yield " ".join(texts[starts[0] + 1 :]) if starts else ""
    elif action.program == "git" and (alias := _git_alias(action)):
        yield alias
    elif action.program in ("fd", "find"):
        yield from _found_commands(action)
    elif name := _name_in(_JOINERS, action):
        yield from _joined_scripts(action, _JOINERS[name])
    elif action.program == "xargs":
        if words := _command(action):
            mark = next(iter(action.values("-I", "-J", "--replace")), "{}" if action.has("-i", "--replace") else "\0")
            yield from _filled(words, mark, _piped(action), append=True)
    else:
        yield _command(action)
        for head in action.heads[:2]:
            yield from action.values(*_SCRIPT_FLAGS.get(head, ()))


def _mounts(outer: Action) -> dict[str, str]:
    pairs = [value.split(":") for value in outer.values("-v", "--volume") if not value.endswith(":ro")]
    for value in outer.values("--mount"):
        given = dict(part.partition("=")[::2] for part in value.split(","))
        source = given.get("src") or given.get("source")
        target = given.get("dst") or given.get("target") or given.get("destination")
        if source and target and "readonly" not in given and "ro" not in given:
            pairs.append([source, target])
    places = {pair[1]: pair[0] for pair in pairs if pair[1:] and pair[0][:1] not in ("$", "~", "")}
    return {inside: resolve(name, outer.cwd if name[0] == "." else VOLUMES) for inside, name in places.items()}


def surround(inner: Action, outer: Action) -> None:
    """Gives a started program the surroundings that its wrapper makes for it."""
    inner.env, inner.via, inner.home = outer.env, (*outer.via, outer.program), outer.home
    inner.remote, inner.mounts, inner.unchecked_cd = outer.remote, outer.mounts, outer.unchecked_cd
    inner.may_fail, inner.captured, inner.given = outer.may_fail, outer.captured, outer.given
    inner.in_background = outer.in_background
    launches = bool(_name_in(_LAUNCHERS, outer)) or outer.program in _RUNNERS
    inner.own_path = outer.own_path or launches or "PATH" in outer.env
    if outer.program in _WINDOWS_SHELLS:
        inner.tool = "PowerShell"
    container = _name_in(_IN_CONTAINERS, outer)
    if container or _name_in(_ON_OTHER_MACHINES, outer):
        inner.remote = inner.own_path = True
        inner.home, inner.unchecked_cd = REMOTE_HOME, None
        inner.cwd = resolve(next(iter(outer.values("-w", "--workdir")), "work"), REMOTE_HOME)
        if container in ("docker run", "docker container run"):
            inner.mounts = _mounts(outer)
