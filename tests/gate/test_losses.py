"""What counts as lost work, against a real repository. Commands are only ever text for the gate."""

import os
import sys

import pytest

from gate.checkout import Git
from tests.gate.test_guards import assert_verdicts, verdicts, work  # noqa: F401
from tests.helpers import decision, git, hook, make_repository, post, pre

pytestmark = pytest.mark.usefixtures("work")


def put(folder, *names, text="work\n"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def expect(denied=(), passed=()):
    assert_verdicts(dict.fromkeys(denied, "deny") | dict.fromkeys(passed, "pass"))


def ran(command, effect):
    hook(call := pre(command))
    effect()
    hook(post(call))


def test_source_is_work_whatever_its_folder_is_called(project):
    put(project, "src/bin/tool.rs", "app/logs/page.tsx", "coverage/index.html", "logs/today.txt")
    put(project, "bin/deploy", text="#!/bin/sh\n")
    expect(["rm src/bin/tool.rs", "rm -r bin", "rm -r app/logs"], ["rm -r coverage logs"])


def test_an_ignored_folder_is_as_precious_as_what_it_holds(project):
    put(project, ".git/info/exclude", text="storage\nlocal\nvendor\nsite\n")
    put(project, "storage/a/live.sqlite3", "local/.env", "vendor/a/.env", "site/index.html")
    expect(["rm -r storage", "rm -r local"], ["rm -r vendor site"])


def test_a_nested_repository_may_go_once_it_is_pushed(project):
    make_repository(project / "own")
    git(project, "clone", "own", "copy")
    expect(["rm -rf own"], ["rm -rf copy"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_hides_nothing(project):
    put(project, os.fsdecode(b"old/caf\xe9.txt"))
    expect(["rm -r old", "cat $'\\ud800' $'/\\ud800/*'; rm -rf ~"])


def test_only_what_a_call_surely_saves_is_saved(project):
    make_repository(project.parent / "other")
    unsaved = [
        "git commit -am a;",
        "git commit -am a; (ls) &&",
        "git commit -am a || true &&",
        "git add -A docs && git commit -m a &&",
    ]
    unsaved += ["git -C ../other stash &&", "git stash -- docs &&", "git diff --stat > /tmp/a &&"]
    unsaved += ["git stash; git reset --hard; git stash pop;"]
    saved = ["git add -u && git commit -m a &&", "git commit -am a || exit 1;", "set -e; git commit -am a;"]
    saved += ["git stash push src;", "git diff > /tmp/a.patch &&", "cp src/app.py /tmp/a &&"]
    expect(*([f"{first} git reset --hard" for first in firsts] for firsts in (unsaved, saved)))


def test_unread_work_is_not_overwritten(project, home):
    put(home, "Documents/a.txt", "template/src/app.py", "other/src/new.py")
    denied = ["sort notes.txt > notes.txt", "echo a > ~/Documents/a.txt", "curl -o src/app.py localhost"]
    denied += ["cp -r ~/template/. .", "cp -r ~/template/src .", "rsync -a ~/template/ ."]
    expect(denied, ["echo a > ~/Documents/b.txt", "cp -r ~/other/. .", "cp ~/other/src/* src/"])
    assert verdicts(pre({"path": "notes.txt", "content": "a"}, "mcp__filesystem__write_file")) == ["deny"]


def test_a_cd_that_may_fail_is_stopped_where_that_would_cost_work():
    denied = ["make; cd /tmp/absent; rm -r src", 'cd "$WORK"; rm -f *']
    expect(denied, ["make; cd out; rm -r docs", "git clone a/absent.git; cd absent; rm -r src"])


def test_a_cd_in_a_process_of_its_own_does_not_move_the_shell():
    stays = ["cd /tmp | cat;", "cd /tmp &", "cd /tmp && ls &", "{ cd /tmp; ls; } | cat;", "pushd /tmp 2>&1 | cat &&"]
    stays += ["ls | cd /tmp | cat;", "sudo cd /tmp;", "if ls; then cd /tmp & fi;", "f() { cd /tmp; }; f | cat;"]
    stays += ["ls && cd /tmp 2>&1 | cat;", "cd /tmp | cat; fi );", "ls | while read a; do cd /tmp; done | cat;"]
    in_one_shell = ["ls | cd /tmp;", "cd /tmp; ls | cd ~/project;"]  # In bash; in zsh.
    moves = ["cd /tmp && ls | cat;", "cd /tmp && ls 2>&1 | cat;", "cd /tmp; ls &", "cd /tmp; cd ~/project | cat;"]
    moves += ["builtin cd /tmp;", "ls | cat && cd /tmp &&", "cat <<E | cat && cd /tmp\nE\n", "cd /tmp; ls | cd /tmp/;"]
    expect(*([f"{first} rm -rf src" for first in firsts] for firsts in (stays + in_one_shell, moves)))
    expect(["D=/tmp/a & rm -rf $D/*"], ["{ cd /tmp; rm -rf src; } | cat", "cd /tmp && rm -rf src &"])


def test_git_fetches_cleans_and_settles_where_nothing_is_lost():
    denied = [
        "git checkout --theirs .",
        "git checkout -- absent.py",
        "git -C ../absent clean -fd",
        "git checkout -- ':!a'",
    ]
    passed = ["git checkout --theirs docs", "git checkout origin/main -- new.py", "git restore -s v1 new.py"]
    expect(denied, [*passed, "git clean -fd absent/", "git clean -fd -e notes.txt"])


def test_finds_tests_narrow_what_it_deletes():
    passed = ["find . -xtype l -delete", "find . -size 0 -delete", "find src -name '*.py' ! -name app.py -delete"]
    expect(["find src -name '*.py' ! -name clean.py -delete"], [*passed, "find . -path '*/migrations/*.py' -delete"])


def test_what_a_call_makes_it_may_remove(home):
    put(home, "Documents/a.txt")
    denied = ["mkdir -p ~/Documents && rm -r ~/Documents", "mkdir ../t && mv ~/Documents ../t && rm -r ../t"]
    passed = ["git clone a b && rm -rf b/.git", "git worktree add ../t && git worktree remove --force ../t"]
    expect(
        denied, [*passed, "mkdir ../t && rm -r ../t", "openssl genrsa -out /tmp/absent/k.pem; cat /tmp/absent/k.pem"]
    )


def test_a_test_for_the_env_file_is_read_the_right_way_round():
    denied = ["if [ -f .env ]; then cp a .env; fi", "[ -f .env ] && cp a .env || true", "[ -f .env ] || ls; cp a .env"]
    passed = ["if [ ! -s .env ]; then cp a .env; fi", "if [ -f .env ]; then ls; else cp a .env; fi"]
    expect(denied, [*passed, "! test -e .env && cp a .env", "[ -f .env ] && exit; cp a .env"])


def test_a_session_may_undo_its_own_edits_and_no_others(project):
    def may_undo(name):
        return decision(hook(pre(f"git checkout -- {name}"))) == "pass"

    for text in ("second\n", "third\n"):
        ran(
            "sed -i s/a/b/ src/*.md src/clean.py src/app.py",
            lambda text=text: put(project / "src", "clean.py", "app.py", text=text),
        )
    assert (may_undo("src/clean.py"), may_undo("src/app.py")) == (True, False)
    put(project, "src/clean.py", text="the user's\n")
    assert not may_undo("src/clean.py")
    ran("echo a >> src/clean.py", lambda: put(project, "src/clean.py", text="the user's\na\n"))
    assert not may_undo("src/clean.py")


def test_work_that_was_moved_is_still_work(project, home):
    (home / "tmp").mkdir()
    ran("mv notes.txt ~/tmp/a", lambda: (project / "notes.txt").rename(home / "tmp/a"))
    ran("mkdir keep", (project / "keep").mkdir)
    ran("git mv src keep/", lambda: git(project, "mv", "src", "keep/"))
    assert [decision(hook(pre(command))) for command in ("rm ~/tmp/a", "rm -r keep")] == ["deny", "deny"]
    ran("cp ~/tmp/a notes.txt", lambda: put(project, "notes.txt"))
    assert decision(hook(pre("rm ~/tmp/a"))) == "pass"


@pytest.mark.parametrize("variable", [("PATH", "/absent"), ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")])
def test_a_git_that_cannot_answer_lets_no_work_go(variable, monkeypatch):
    monkeypatch.setenv(*variable)
    expect(["git reset --hard", "rm -r src", "git branch -D spike"], ["rm -r build", "git checkout topic"])


def test_many_paths_cost_few_git_processes(project, monkeypatch):
    names = [f"docs/{number}.md" for number in range(50)]
    put(project, *names)
    git(project, "add", "docs")
    git(project, "commit", "--message", "Add pages")
    asked, output = [], Git._output
    monkeypatch.setattr(Git, "_output", lambda *arguments: asked.append(arguments) or output(*arguments))
    expect(passed=[f"rm {' '.join(names)}"])
    assert len(asked) < 6
    expect([f"rm {' '.join(names)} notes.txt"])


@pytest.mark.parametrize("prefix", ["eval", "noglob", "builtin"])
def test_a_cd_behind_a_word_of_the_shells_own_moves_it(prefix):
    expect([f"{prefix} cd ~ && rm -rf *"], [f"{prefix} cd /tmp/trial && rm -rf src"])
