"""Moving a branch by force, against a real repository. Commands are only ever text for the gate."""

import pytest

from tests.gate.test_losses import expect, put
from tests.helpers import git


def commit(project, name, message=""):
    put(project, name)
    git(project, "add", name)
    git(project, "commit", "--message", message or name)


@pytest.fixture(autouse=True)
def branches(project, home, builtin_index):
    """A clean checkout of `topic`. It and `spike` are each one commit ahead of the remote, and `base` is not."""
    git(home, "init", "--bare", "origin")
    git(project, "remote", "add", "origin", home / "origin")
    git(project, "branch", "base")
    git(project, "push", "origin", "topic", "topic:spike")
    git(project, "switch", "--create", "spike")
    commit(project, "a.py")
    git(project, "switch", "topic")
    commit(project, "b.py")


MOVES = [
    "git branch -f {0} HEAD~1",
    "git branch --force {0}",
    "git -C . branch -M topic {0}",
    "git branch -C {0}",
    "git checkout -B {0} origin/spike",
    "git -C . switch -C {0}",
    "git worktree add -B {0} ../other origin/spike",
    "git update-ref -m why refs/heads/{0} HEAD~1",
    "git fetch origin +spike:{0}",
    "git fetch --force origin unknown:{0}",
    "git switch {0} && git reset --hard origin/spike",
    "git checkout {0}; git reset --keep $START",
]


def test_a_branch_may_be_moved_only_if_its_commits_are_held_elsewhere():
    expect(
        [move.format("spike") for move in MOVES], [move.format(name) for move in MOVES for name in ("base", "absent")]
    )


def test_a_move_that_git_cannot_vouch_for_is_stopped(monkeypatch):
    expect(["git branch -f base HEAD~9"])
    monkeypatch.setenv("PATH", "/absent")
    expect(["git branch -f spike base"], ["git branch backup"])


def test_a_reset_may_not_drop_commits_with_their_changes():
    denied = ["git reset --hard HEAD~1", "git reset --keep @^", "git fetch && git reset --hard origin/topic"]
    denied += ["git stash && git reset --hard base", "git update-ref HEAD HEAD~1", "git checkout -B topic base"]
    passed = ["git reset --soft HEAD~1", "git reset HEAD~1", "git reset --hard", "git reset --hard HEAD"]
    expect(denied, [*passed, "git checkout -B topic", "git fetch origin spike:spike", "git -C . switch spike"])


def test_what_the_call_keeps_first_is_kept():
    keeping = ["git branch backup;", "git tag -m why v1 &&", "git push origin topic &&", "git branch backup topic &&"]
    keeping += ["git switch -c backup && git switch topic &&", "git switch base; git merge topic; git switch topic;"]
    keeping += ["git checkout -B b && git checkout topic &&", "git switch -C b && git switch topic &&"]
    keeping += ["git worktree add ../w -b b &&", "git branch b $(git rev-parse HEAD) &&", "git branch -c b &&"]
    losing = ["git worktree add ../w -b b base &&", "git -C . switch topic &&", "git branch -c base b &&"]
    losing += ["git branch;", "git branch backup base;", "git push;", "git branch backup && git commit -am a &&"]
    expect(*([f"{first} git reset --hard base" for first in firsts] for firsts in (losing, keeping)))
    expect(passed=["git checkout -b backup && git branch -f topic HEAD~1"])
    expect(passed=["git branch -m topic old && git checkout -B topic base"])


def test_a_stash_does_not_keep_the_commits_below_it(project):
    put(project, "b.py", text="more\n")
    git(project, "stash")
    expect(["git reset --hard base"])


def test_a_merge_may_be_undone(project):
    git(project, "merge", "--no-edit", "spike")
    expect(["git reset --hard base"], ["git reset --hard HEAD~1"])


def test_commits_that_were_copied_may_go(project):
    git(project, "switch", "base")
    commit(project, "a.py", "Another message")
    expect(["git branch -f topic base"], ["git branch -f spike base"])


def test_a_branch_may_go_to_where_it_was_squashed_however_far_that_has_gone_on(project):
    commit(project, "c.py")
    git(project, "switch", "base")
    git(project, "merge", "--squash", "topic")
    git(project, "commit", "--message", "Both")
    commit(project, "d.py")
    expect(["git branch -f spike base"], ["git branch -f topic base"])


def test_a_branch_may_follow_a_remote_that_was_rewritten(project):
    git(project, "push", "origin", "topic")
    git(project, "push", "--force", "origin", "spike:topic")
    expect(["git reset --hard base"], ["git reset --hard origin/topic"])
