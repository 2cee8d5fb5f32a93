"""Whose file it is, when a person works beside the agent. Commands are only ever text: the tests do the writing."""

import json
import os
import subprocess
import time

import pytest

from gate import hook
from tests.gate.test_guards import work  # noqa: F401
from tests.gate.test_losses import put
from tests.helpers import batch, decision, failure, git, post, pre, scar_home

pytestmark = pytest.mark.usefixtures("work")


@pytest.fixture(autouse=True)
def _births_are_kept(tmp_path):
    if subprocess.run(["stat", "-c", "%W", tmp_path], capture_output=True).stdout.strip() == b"0":
        pytest.skip("this file system keeps no birth times")


def send(payload):
    time.sleep(0.03)  # Files are dated by a coarse clock.
    answer = json.loads(hook.respond(str(scar_home()), json.dumps(payload).encode()) or "{}")
    assert "unchecked" not in answer.get("systemMessage", "")
    time.sleep(0.03)
    return decision(answer)


def verdict(command):
    return send(pre(command))


@pytest.fixture
def ran(project):
    """A call, during which these files are written, or this is done."""

    def run(command, *effects, outcome=post):
        send(call := command if isinstance(command, dict) else pre(command))
        for effect in effects:
            effect() if callable(effect) else put(project, effect, text=f"{command}\n")
        send(outcome(call))
        return call

    return run


def write(path):
    return pre({"file_path": str(path), "content": "a"}, "Write")


def rewrite(path):
    """As `sed -i` and many editors do it."""
    put(path.parent, "draft", text="rewritten\n")
    (path.parent / "draft").replace(path)


@pytest.mark.parametrize(
    ("command", "born", "expected"),
    [
        ("npm test", "src/idea.py", "deny"),
        ("npm test", "test.py", "deny"),
        ("pytest src", "src/new/idea.py", "deny"),
        ("npm install", "plan.md", "deny"),
        ("./generate.sh", "todo.txt", "deny"),
        ("python3 train.py", "budget.xlsx", "deny"),
        ("cargo build", "src/idea.rs", "deny"),
        ("cargo test create_user", "src/idea.rs", "deny"),
        ("cp README.md docs && npm test", "docs/idea.md", "deny"),
        ("gcc -g main.c", "src/idea.c", "deny"),
        ("./scan --format json", "found.json", "pass"),
        ("curl localhost; sleep 9", "prices.csv", "deny"),
        ("ssh web ./job", "prices.csv", "deny"),
        ("cd docs && make", "src/prices.csv", "deny"),
        ("npm test", "junit.xml", "pass"),
        ("python3 train.py 2>/dev/null", "scores.csv", "pass"),
        ("python3 train.py", "results.txt", "pass"),
        ("pandoc a.rst -o page.md", "page.md", "pass"),
        ("python3 -c \"save(Path('docs') / 'api.md')\"", "docs/api.md", "pass"),
        ("python3 manage.py makemigrations", "src/0002_auto.py", "pass"),
        ("npx create-vite site", "site/README.md", "pass"),
        ("unzip a.zip", "kit/README.md", "pass"),
        ("cp -r docs copy", "copy/guide.md", "pass"),
        ("make manual", "pages/index.html", "pass"),
        ("docker compose exec web python manage.py makemigrations", "src/0002_auto.py", "pass"),
        ("docker compose run --rm app python train.py", "scores.csv", "pass"),
        ("docker compose exec web pytest", "src/idea.py", "deny"),
        ("curl -sLO 'https://example.com/v1/kit.sh?raw=1'", "kit.sh", "pass"),
        ("curl -O --output-dir docs https://example.com/kit.md", "docs/kit.md", "pass"),
        ("curl -O https://example.com/kit.sh", "idea.sh", "deny"),
        ("npm run lint", "src/idea.py", "deny"),
        ("split -l 9 README.md part_", "part_aa", "pass"),
    ],
)
def test_a_file_born_during_a_call_is_the_sessions_only_if_the_call_points_to_it(command, born, expected, ran):
    ran(command, born)
    assert verdict(f"rm {born}") == expected


def test_a_file_that_is_saved_a_while_after_its_folder_was_made_is_not_a_programs(ran, project, monkeypatch):
    monkeypatch.setattr("gate.authors._AT_ONCE", 0.05)
    ran("make manual", (project / "ideas").mkdir, lambda: time.sleep(0.1), "ideas/first.md")
    assert verdict("rm -r ideas") == "deny"


@pytest.mark.parametrize(("brief", "expected"), [(30, "pass"), (0, "deny")])
def test_only_a_brief_run_accounts_for_source_in_the_sessions_folder(brief, expected, ran, project, monkeypatch):
    monkeypatch.setattr("gate.authors._BRIEF", brief)
    ran("mkdir pages", (project / "pages").mkdir)
    ran("make manual", "pages/index.html")
    assert verdict("rm -r pages") == expected


def test_many_test_runs_do_not_make_a_session_forget_what_it_copied(ran, monkeypatch):
    monkeypatch.setattr("gate.runs.MAX_KEPT", 6)
    ran("cp -r docs copy", "copy/guide.md")
    for _ in range(8):
        ran("pytest")
    assert verdict("rm -r copy") == "pass"


@pytest.mark.parametrize(("committed", "expected"), [(["a.py"], "pass"), (["a.py", "notes.txt"], "deny")])
def test_the_session_may_drop_its_commit_of_its_own_files(committed, expected, ran, project):
    git(project, "stash")
    ran(write(project / "a.py"), "a.py")
    git(project, "add", *committed)
    ran("git commit -m trial", lambda: git(project, "commit", "--message", "trial"))
    assert verdict("git reset --keep HEAD~1") == expected
    time.sleep(1.1)
    git(project, "commit", "--amend", "--message", "Mine")
    assert verdict("git reset --keep HEAD~1") == "deny"


def test_a_script_points_to_the_files_that_it_names(ran, project):
    put(project, "tool.py", text="open('summary.md', 'w')\n")
    ran("python3 tool.py", "summary.md", "mary.md")
    assert [verdict("rm summary.md"), verdict("rm mary.md")] == ["pass", "deny"]


def test_the_wait_for_approval_is_not_part_of_a_run(ran, monkeypatch):
    monkeypatch.setattr("gate.runs.HOOK_SECONDS", 0)
    ran("make", "prices.csv", lambda: time.sleep(0.1), outcome=lambda call: post(call) | {"duration_ms": 1})
    assert verdict("rm prices.csv") == "deny"


@pytest.mark.parametrize("folder", ["trial", "../trial"])
@pytest.mark.parametrize("name", ["mine.md", "deep/prices.csv"])
def test_a_file_saved_in_the_sessions_folder_is_not_the_sessions(folder, name, ran, project):
    ran(f"mkdir {folder}", (project / folder).mkdir)
    ran(write(project / folder / "a.py"), f"{folder}/a.py")
    ran(f"python3 split.py {folder}", f"{folder}/part1.md")
    assert verdict(f"rm -rf {folder}") == "pass"
    put(project / folder, name)
    losing = [f"rm -rf {folder}", f"rm {folder}/{name}", f"echo a > {folder}/{name}", f": > {folder}/{name}"]
    assert [verdict(command) for command in (*losing, f"find {folder} -type f -delete")] == ["deny"] * 5
    assert verdict(f"rm {folder}/a.py {folder}/part1.md") == "pass"


def test_git_does_not_clean_away_what_a_person_saved_or_moved_there(ran, project):
    ran("mkdir trial", (project / "trial").mkdir)
    assert verdict("git clean -fd trial") == "pass"
    ran("npm test", lambda: (project / "notes.txt").rename(project / "trial/notes.txt"))
    assert verdict("git clean -fd trial") == "deny"


@pytest.mark.parametrize("save", [lambda path: path.write_text("mine\n"), rewrite])
@pytest.mark.parametrize("making", ["echo a > a.py", "./generate.sh"])
def test_the_sessions_file_is_work_once_a_person_has_edited_it(making, save, ran, project):
    ran(making, "a.py")
    ran("echo b >> a.py", "a.py")
    assert verdict("rm a.py") == "pass"
    ran("python3 a.py", lambda: save(project / "a.py"))
    assert verdict("rm a.py") == "deny"
    ran(pre({"file_path": str(project / "a.py")}, "Edit"), "a.py")
    assert verdict("rm a.py") == "deny"


def test_a_persons_edit_must_be_read_before_it_is_overwritten(ran, project):
    ran("echo a > a.py", "a.py")
    assert verdict("echo b > a.py") == "pass"
    put(project, "a.py")
    assert verdict("echo b > a.py") == "deny"
    ran("cat a.py")
    assert [verdict("echo b > a.py"), verdict("rm a.py")] == ["pass", "deny"]


def test_a_file_that_a_program_was_given_to_read_is_not_its_output(ran, project):
    ran("python3 count.py notes.txt", lambda: rewrite(project / "notes.txt"))
    ran("pandoc a.rst -o page.md", "page.md")
    ran("pandoc a.rst -o page.md", "page.md")
    assert [verdict("rm notes.txt"), verdict("rm page.md")] == ["deny", "pass"]


def test_the_sessions_own_changes_leave_a_file_its_own(ran, project):
    call = ran(write(project / "a.py"), "a.py")
    put(project, "a.py", text="formatted by a hook\n")
    send(batch((call, "")))
    ran("sed -i s/a/b/ *.py", lambda: rewrite(project / "a.py"))
    for mending in ("ruff format .", "npm run lint", "jupyter nbconvert --execute --inplace a.py"):
        ran(mending, "a.py")
    ran("mkdir old && mv a.py old", lambda: os.renames(project / "a.py", project / "old/a.py"))
    ran("mv old older", lambda: (project / "old").rename(project / "older"))
    ran("echo a > b.py && python3 b.py", "b.py", outcome=failure)
    assert verdict("rm -r older b.py") == "pass"


@pytest.mark.parametrize("command", ["sed -i s/a/b/ notes.txt", "sed -i s/a/b/ *.txt", "sort a > t && mv t notes.txt"])
def test_to_rewrite_a_persons_file_is_not_to_make_it(command, ran, project):
    ran(command, lambda: rewrite(project / "notes.txt"))
    assert verdict("rm notes.txt") == "deny"


def test_an_env_file_is_guarded_once_a_person_has_filled_it_in(ran, project):
    ran("cp example .env.local", ".env.local")
    commands = ["cp example .env.local", "rm .env.local"]
    assert list(map(verdict, commands)) == ["pass"] * 2
    put(project, ".env.local", text="KEY=mine\n")
    assert list(map(verdict, commands)) == ["deny"] * 2


@pytest.mark.parametrize("command", ["./job --out trial > trial/said.md &", "./job --out trial > trial/said.md"])
def test_what_a_job_in_the_background_writes_is_the_sessions(command, ran, project):
    ran("mkdir trial", (project / "trial").mkdir)
    ran(command, outcome=lambda call: post(call, backgroundTaskId="" if "&" in command else "b1"))
    put(project, "trial/said.md", "trial/scores.csv")
    assert verdict("rm -r trial") == "pass"
    put(project, "trial/mine.py")
    assert verdict("rm -r trial") == "deny"


def test_a_job_in_the_background_does_not_account_for_what_its_call_wrote_first(ran, project):
    ran("echo a > a.py; python3 a.py > said.md &", "a.py", "said.md")
    put(project, "a.py", "said.md")
    assert [verdict("rm a.py"), verdict("rm said.md")] == ["deny", "pass"]


@pytest.mark.parametrize("removed", ["trial", "trial/copy"])
def test_the_sessions_clone_may_go_until_a_person_works_in_it(removed, ran, project):
    copy = project / "trial/copy"
    ran("mkdir trial && git clone . trial/copy", lambda: git(project, "clone", ".", copy))
    ran("git -C trial/copy commit --allow-empty -m a", lambda: git(copy, "commit", "--allow-empty", "-m", "a"))
    ran(pre({"file_path": str(copy / "README.md")}, "Edit"), "trial/copy/README.md")
    assert [verdict(f"rm -rf {removed}"), verdict("git -C trial/copy reset --hard")] == ["pass"] * 2
    put(copy, "src/app.py")
    assert [verdict(f"rm -rf {removed}"), verdict("git -C trial/copy reset --hard")] == ["deny"] * 2
    assert verdict("rm -rf trial/copy/.git") == "pass"
    git(copy, "commit", "--all", "--message", "Mine")
    assert [verdict(f"rm -rf {removed}"), verdict("rm -rf trial/copy/.git")] == ["deny"] * 2


@pytest.mark.parametrize("folder", ["trial", "../trial"])
def test_packages_that_the_session_installed_in_its_folder_may_go(folder, ran):
    ran(f"mkdir {folder} && cd {folder} && python3 -m venv env", f"{folder}/env/pyvenv.cfg")
    ran(f"cd {folder} && env/bin/pip install a", f"{folder}/env/bin/a.py", f"{folder}/env/lib/a.py")
    ran(f"cd {folder} && composer install", f"{folder}/vendor/a/a.php")
    assert verdict(f"rm -rf {folder}") == "pass"


def test_the_sessions_worktree_may_go_until_a_person_works_in_it(ran, project, home):
    ran("git worktree add ../trial", lambda: git(project, "worktree", "add", "../trial"))
    ran(write(home / "trial/a.py"), "../trial/a.py")
    ran("cd ../trial && ./patch_up.py", "../trial/src/app.py")
    assert verdict("git worktree remove --force ../trial") == "pass"
    put(home, "trial/README.md")
    assert verdict("git worktree remove --force ../trial") == "deny"


def test_a_large_unpacked_folder_may_go(ran, project):
    names = [f"kit/{number}.md" for number in range(1200)]
    ran("mkdir kit && tar xf a.tar -C kit", *names, lambda: os.utime(project / names[0], (1, 1)))
    assert verdict("rm -r kit") == "pass"
