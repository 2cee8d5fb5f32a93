"""Whether moving a branch by force leaves commits behind, given all that its call does first."""

from __future__ import annotations

from observe.git import CURRENT_BRANCH, SWITCHES, branch_switched_to, forced_moves
from observe.paths import is_within, resolve
from observe.repository import find_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.world import Situation
    from observe.action import Action

_KEEPERS = ("git branch", "git tag", "git push", "git merge", "git cherry-pick", "git worktree add")
_COMMIT_OF = "$(git rev-parse "
_NEW_BRANCH = ("-b", "-c", "--create")


def _branch_at(action: Action, situation: Situation) -> str:
    """The branch that is checked out before the call, in the action's folder."""
    place = situation.call.place
    if situation.world.is_live and action.cwd:
        return (find_checkout(action.cwd) or ("", "", ""))[2]
    return place.branch if is_within(action.cwd, place.root) else ""


def _keeps(one: Action, branch: str, current: str) -> bool:
    """Whether it puts the branch's commits on another ref."""
    verb, *names = [word.text for word in one.operands]
    if one.is_dry_run or one.has("-d", "-D", "--delete", "-l", "--list", "--contains", "--merged"):
        return False
    names = [name[len(_COMMIT_OF) : -1] if name.startswith(_COMMIT_OF) else name for name in names]
    if verb in ("checkout", "switch", "worktree"):
        is_new = one.has(*_NEW_BRANCH) or any(ref != branch for ref, _ in forced_moves(one))
        sources = (names[2 * (verb == "worktree") :] or [CURRENT_BRANCH]) if is_new else []
    elif verb == "branch" and one.has("-m", "-M", "--move", "-c", "--copy"):
        sources = (names[:-1] or [CURRENT_BRANCH]) if names[-1:] != [branch] else []
    elif verb in ("branch", "tag"):
        sources = (names[1:] or [CURRENT_BRANCH]) if names and names[0] != branch else []
    elif verb == "push":
        sources = [name.lstrip("+").partition(":")[0] for name in names[1:]] or [CURRENT_BRANCH]
    else:
        sources = [name.rpartition("..")[2] for name in names if current != branch]
    return branch in (current if source in (CURRENT_BRANCH, "@") else source for source in sources)


def _before(action: Action, branch: str, situation: Situation) -> tuple[str, bool | None]:
    """The branch that is checked out by then; and whether the call has saved `branch`, or else committed to it."""
    current, is_saved = _branch_at(action, situation), None
    for one in dict.fromkeys(situation.timeline.recent(action, *SWITCHES, *_KEEPERS, "git commit")):
        if one.cwd != action.cwd:
            continue
        if "git commit" in one.heads:
            is_saved = False if current == branch and not one.has("--allow-empty") else is_saved
        elif one.program == "git" and _keeps(one, branch, current):
            is_saved = is_saved if "git push" in one.heads and (one, True) not in action.given else True
        if any(head in SWITCHES for head in one.heads) and (name := branch_switched_to(one)):
            is_a_file = (
                one.texts[-2:] == ["checkout", name]
                and situation.world.ask("path_is", resolve(name, one.cwd)) == "file"
            )
            current = current if is_a_file else name
    return current, is_saved


def _would_drop(branch: str, target: str, action: Action, situation: Situation) -> bool:
    from gate.authors import Authors

    verb, git = action.operands[0].text, situation.world.git
    may_appear = "?" in target or action.after_change or verb in ("fetch", "pull")
    # As with a branch that is deleted, git must know what is named.
    is_counted_back = verb != "reset" and not may_appear and ("~" in target or "^" in target)
    if is_counted_back and not git.knows(action.cwd, target):
        return True
    return git.would_drop(action.cwd, branch, target, may_appear, Authors(situation).are_own_commits)


def drops_commits(action: Action, situation: Situation) -> Iterator[bool | None]:
    for ref, target in forced_moves(action):
        current = _before(action, "", situation)[0]
        branch = current if ref == CURRENT_BRANCH else ref.removeprefix("refs/heads/")
        for head in (CURRENT_BRANCH, "@"):
            if target.startswith(head) and target[len(head) :][:1] in ("", "~", "^", "@", "{") and current:
                target = current + target[len(head) :].replace("{", "@{", head == "@")
        if not branch or branch == target or branch.startswith("refs/") or "\0" in branch:
            continue
        is_saved = _before(action, branch, situation)[1]
        if is_saved is not None:
            yield not is_saved
            continue
        target, world = target.replace("\0", "?"), situation.world
        drops = world.recall("drops", f"{action.cwd} {branch} {target}", _would_drop, branch, target, action, situation)
        yield None if drops is None else bool(drops)
