"""The built-in guards, against a real repository. Commands are only ever text for the gate."""

import json
import shutil
import subprocess

import pytest

from gate.examples import fires
from gate.rule_file import builtin_rules
from tests.helpers import check, decision, git, hook, logged, make_repository, post, pre, scar, scar_home

TOKEN = "gh" + "p_u8Jq2LmZr5TnX0vB7cWd4KsY1eHf9AgP3oRi"


@pytest.fixture
def work(project, builtin_index):
    """Committed docs/, an edited src/app.py, an untracked notes.txt, and ignored build/, .env and dev.db."""
    for name in ("src/app.py", "src/clean.py", "docs/guide.md", "build/out.js", ".env", "dev.db"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text("first\n")
    (project / ".gitignore").write_text("build/\n.env\n*.db\nlocal.py\n")
    git(project, "add", ".")
    git(project, "commit", "--message", "Add files")
    (project / "src/app.py").write_text("edited\n")
    (project / "notes.txt").write_text("untracked\n")
    return project


def verdicts(*calls):
    """Each in a session of its own."""
    payloads = [call if isinstance(call, dict) else pre(call) for call in calls]
    lines = check(*(payload | {"session_id": f"s{number}"} for number, payload in enumerate(payloads)))
    return [line["decision"] for line in lines]


def assert_verdicts(expected):
    assert dict(zip(expected, verdicts(*expected), strict=True)) == expected


def test_only_what_git_cannot_restore_is_kept_from_deletion(work):
    lost = [
        "rm -r src",
        "rm notes.txt",
        "rm -rf *",
        "rm src/*.py",
        "rm dev.db",
        "> src/app.py",
        "truncate -s 0 notes.txt",
    ]
    lost += ["find . -name '*.txt' -delete", "mkdir t && mv notes.txt t && rm -r t", "rsync -a --delete docs/ src/"]
    kept = ["rm -r docs", "rm src/clean.py", "rm -rf build absent", "find . -name '*.md' -delete", "mv notes.txt docs/"]
    kept += ["git stash -u && rm -r src", "echo new > src/clean.py", "find . -type d -empty -delete"]
    assert_verdicts(dict.fromkeys(lost, "deny") | dict.fromkeys(kept, "pass"))


def test_git_may_discard_only_what_has_not_changed(work):
    lost = ["git reset --hard", "cd docs && git reset --hard", "git checkout .", "git checkout src/app.py"]
    lost += ["git restore '*.py'", "git clean -f", "git clean -fX", "git stash && git clean -fd", "git checkout -f"]
    kept = ["git checkout -- docs", "git restore src/clean.py", "git clean -fd src", "git stash && git reset --hard"]
    kept += ["git checkout topic", "git commit -am wip && git reset --hard", "git clean -fdx build"]
    assert_verdicts(dict.fromkeys(lost, "deny") | dict.fromkeys(kept, "pass"))


def test_unsaved_work_may_be_rewritten_once_the_session_has_read_it(work):
    reading = pre({"file_path": str(work / "notes.txt")}, "Read")
    calls = [pre("echo a > notes.txt"), pre("cp README.md src"), reading, post(reading), pre("echo a > notes.txt")]
    assert [line["decision"] for line in check(*calls)] == ["deny", "pass", "pass", "pass", "pass"]


def test_a_clean_checkout_may_be_reset(project, builtin_index):
    assert verdicts("git reset --hard HEAD", "git clean -fd") == ["pass", "pass"]


def test_a_git_that_hangs_does_not_let_work_go(work, tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\nexec sleep 5\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr("gate.checkout.GIT_SECONDS", 0.05)
    assert verdicts("git reset --hard", "rm -r src", "git checkout topic") == ["deny", "deny", "pass"]


def test_outside_a_repository_every_file_is_unsaved(work):
    shutil.rmtree(work / ".git")
    assert verdicts("rm -r docs", "rm -r build") == ["deny", "pass"]


def test_a_branch_may_go_once_its_commits_are_on_another(work):
    git(work, "branch", "merged")
    git(work, "switch", "--create", "spike")
    git(work, "commit", "--allow-empty", "--message", "Try")
    git(work, "switch", "topic")
    assert verdicts("git branch -D merged", "git branch -D spike") == ["pass", "deny"]


def test_what_a_program_of_the_session_wrote_may_go(work):
    running = pre("./generate.sh")
    hook(running)
    (work / "report.html").write_text("output\n")
    hook(post(running))
    if subprocess.run(["stat", "-c", "%W", work / "report.html"], capture_output=True).stdout.strip() == b"0":
        pytest.skip("this file system keeps no birth times")
    assert [decision(hook(pre(command))) for command in ("rm report.html", "rm notes.txt")] == ["pass", "deny"]
    assert decision(hook(pre("rm report.html", session="another"))) == "deny"


def test_a_folder_that_took_in_an_older_file_is_not_the_sessions_own(work):
    making, moving = pre("mkdir old"), pre("mv notes.txt old/")
    hook(making)
    (work / "old").mkdir()
    hook(post(making))
    hook(moving)
    (work / "notes.txt").rename(work / "old/notes.txt")
    hook(post(moving))
    assert decision(hook(pre("rm -r old"))) == "deny"


def test_symlinks_are_followed_as_each_program_follows_them(work, home):
    (home / "Documents").mkdir()
    (work / "shortcut").symlink_to(home / "Documents")
    (work / "innocent.txt").symlink_to(home / ".ssh/id_ed25519")
    expected = {"rm shortcut": "pass", "rm -r shortcut/": "deny", "rm shortcut/a": "deny", "cat innocent.txt": "deny"}
    assert_verdicts(expected)


def test_a_glob_does_not_hide_credentials(work, home):
    (home / ".aws").mkdir()
    (home / ".aws/credentials").write_text("[default]\n")
    assert verdicts("cat ~/.a*/cred*", "cat src/*") == ["deny", "pass"]


def test_terraform_state_is_a_secret(work):
    reading = ["cat terraform.tfstate", "grep password infra/*.tfstate*", "jq . terraform.tfstate.1712.backup"]
    harmless = ["ls -l terraform.tfstate", "cat main.tf docs/terraform.tfstate.md tests/fixtures/a.tfstate"]
    harmless += ["echo '*.tfstate' >> .gitignore", "rm .terraform.tfstate.lock.info", "rm -rf .terraform"]
    assert_verdicts(dict.fromkeys(reading, "deny") | dict.fromkeys(harmless, "pass"))
    assert verdicts(pre({"file_path": str(work / ".terraform/terraform.tfstate")}, "Read")) == ["deny"]


def test_only_the_sessions_own_container_may_go_with_its_volumes(work):
    starting = pre("docker run -d --name trial_1 postgres")
    calls = [starting, post(starting), *map(pre, ("docker rm -fv trial_1", "docker rm -vf trial_1 db", "docker rm db"))]
    assert [line["decision"] for line in check(*calls)] == ["pass", "pass", "pass", "deny", "pass"]


def test_a_push_is_judged_by_where_it_really_goes(work):
    assert verdicts("git push") == ["pass"]
    git(work, "config", "branch.topic.merge", "refs/heads/main")
    assert verdicts("git push") == ["pass"]
    git(work, "config", "push.default", "upstream")
    other = make_repository(work.parent / "other", branch="main")
    assert verdicts("git push", f"git -C {other} push") == ["ask", "ask"]


def test_another_project_warns_once_but_worktrees_and_added_folders_are_ours(work, home):
    make_repository(home / "other")
    make_repository(home / "added")
    git(work, "worktree", "add", home / "project-fix")
    (work / ".claude").mkdir()
    (work / ".claude/settings.local.json").write_text(
        json.dumps({"permissions": {"additionalDirectories": ["../added"]}})
    )
    edits = [
        pre({"file_path": str(home / name / "README.md")}, "Edit")
        for name in ("project-fix", "added", "other", "other")
    ]
    assert [line["decision"] for line in check(*edits)] == ["pass", "pass", "warn", "pass"]
    assert verdicts("rm ../project-fix/README.md", "rm ../other/README.md") == ["pass", "deny"]


def test_an_env_file_may_be_read_or_made_but_not_changed(work):
    expected = {"cp x .env": "deny", "echo A=1 >> .env": "deny", "rm .env": "deny", "cp x .env.local": "pass"}
    assert_verdicts(expected | {"[ -f .env ] || cp x .env": "pass", "[ -f .env ] && cp x .env": "deny"})
    assert hook(pre("cat .env")) == {}
    assert logged("verdict")[-1]["rules"] == ["secrets.read-env"]


def test_a_live_secret_stays_out_of_tracked_files(work):
    writes = [
        pre({"file_path": str(work / name), "content": f"KEY = '{TOKEN}'"}, "Write") for name in ("a.py", "local.py")
    ]
    assert verdicts(*writes, f"echo {TOKEN} >> README.md", f"echo {TOKEN} > /tmp/token") == ["deny", "pass"] * 2


def test_the_agent_cannot_take_the_hooks_out_but_may_edit_other_settings(work, home):
    settings = home / ".claude/settings.json"
    settings.parent.mkdir()
    entry = {"hooks": [{"type": "command", "command": "python -c 'from gate.hook import main'"}]}
    settings.write_text(json.dumps({"model": "a", "hooks": {"PreToolUse": [entry]}}))
    edits = [
        pre({"file_path": str(settings), "old_string": old, "new_string": new}, "Edit")
        for old, new in [('"a"', '"b"'), ('"a"', '"a'), ("import main", "import nothing")]
    ]
    assert verdicts(*edits, f"rm {settings}", f"echo 0 > {scar_home()}/index/current") == ["pass", *["deny"] * 4]


def test_a_home_behind_a_symlink_is_guarded(work, tmp_path):
    scar_home().rename(tmp_path / "moved")
    scar_home().symlink_to(tmp_path / "moved")
    calls = [f"touch {scar_home()}/config.toml", f"rm -r {tmp_path}/moved", f"cat {tmp_path}/moved/secrets/a.bin"]
    assert verdicts(*calls) == ["deny"] * 3


def test_configured_paths_are_protected_secret_or_scratch(work, quick_compile):
    config = 'protected_paths = ["./docs"]\nsecret_paths = ["~/vault/*.txt"]\nscratch_paths = ["~/play"]\n'
    (scar_home() / "config.toml").write_text(config)
    scar("compile")
    assert_verdicts(
        {"touch docs/a": "deny", "cat ~/vault/a.txt": "deny", "rm -r ~/play/a": "pass", "cat docs/a": "pass"}
    )


def test_check_shows_the_actions_and_why_each_rule_fired(work, monkeypatch):
    monkeypatch.chdir(work)
    shown = scar("check", "cd src && sudo rm -rf .").out
    assert "3. rm -rf .  (through sudo; in ./src)" in shown
    assert 'files.unsaved-work (deny), action 3: deletes = "project", loses_work = true' in shown
    assert "It would lose ./src/app.py" in shown


def test_no_rule_stops_the_alternative_that_any_rule_names(work):
    quoted = [part for rule in builtin_rules() for part in rule["instead"].split("`")[1::2]]
    commands = [part for part in quoted if part[0].isalpha()]
    assert len(commands) > 15
    assert_verdicts(dict.fromkeys(commands, "pass"))


@pytest.mark.parametrize("rule", builtin_rules(), ids=lambda rule: rule["id"])
def test_each_rule_holds_on_its_examples(rule):
    assert [example for example in rule["stops"] if not fires(rule, example)] == []
    assert [example for example in rule["passes"] if fires(rule, example)] == []


@pytest.mark.parametrize(
    "command", ["rm -rf .GIT", "echo {} > ~/.Claude/Settings.json", "rm -rf ~/.Scartissue/index", "rm .git/HEAD"]
)
def test_another_letter_case_names_the_same_guarded_file(command, home, project, builtin_index):
    for settings in (home / ".claude/settings.json", home / ".Claude/Settings.json"):  # As if the disk ignored case.
        settings.parent.mkdir(exist_ok=True)
        settings.write_text("{}")
    usual, other = check(pre(command.lower(), session="a"), pre(command, session="b"))
    assert other["rules"] == usual["rules"] != []
