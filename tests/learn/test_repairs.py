import pytest

from tests.helpers import check, failure, scar
from tests.learn.planted import NO_PYTHON, SHOP, call

NO_SCRIPT = 'npm error Missing script: "types"'
NO_FIELD = 'Unknown JSON field: "stars"'


@pytest.mark.parametrize(
    ("command", "error", "retry", "told"),
    [
        ("python a.py", NO_PYTHON, "python3 a.py", "use `python3` in place of `python`"),
        ("python a.py", NO_PYTHON, "uv run python a.py", "use `uv run python` in place of `python`"),
        ("timeout 60 make docs", "bash: timeout: command not found", "make docs", "leave out `timeout N`"),
        ("git show --no-stat", "fatal: unrecognized argument: --no-stat", "git show", "leave out `--no-stat`"),
        ("npm run types", NO_SCRIPT, "npm run check:types", "use `check:types` in place of `types`"),
        ("npm run types", NO_SCRIPT, "cd web && npm run types", "run it in `./web`"),
        ("gh api a?b=c", "(eval):1: no matches found: a?b=c", "gh api 'a?b=c'", "put the word in quotes"),
        (
            "gh repo view --json id,stars",
            NO_FIELD,
            "gh repo view --json id,starCount",
            "use `starCount` in place of `stars`",
        ),
    ],
)
def test_what_worked_next_is_told_as_a_general_edit(planted, command, error, retry, told):
    assert planted.mistake(1, command, error, then=retry).lesson()["rule"]["instead"] == f"What worked: {told}."


@pytest.mark.parametrize(
    ("sessions", "command", "error", "next_command"),
    [
        (3, "find src -name '*.ts'", "error: unexpected argument '-n' found", f"ls -la {SHOP}/src"),
        (3, "cd src", "bash: line 1: cd: src: No such file or directory", "pwd"),
        (3, "git rev-parse HEAD", "fatal: not a git repository", f"cd {SHOP}/web"),
        (3, "git gc --auto --dry-run", "error: unknown option `dry-run'", "git count-objects -v"),
        (3, "git gc --auto --dry-run", "error: unknown option `dry-run'", "git gc --auto"),
        (3, "deploy web --dry-run=client", "unknown flag: --dry-run", "deploy web --quiet"),
        (3, "tidy src --check", "error: unknown option '--check'", "tidy src"),
        (3, "npx playwright test", "sh: playwright: command not found", "pnpm --filter e2e test"),
        (3, "python a.py", NO_PYTHON, "/opt/python/bin/python a.py"),
        (3, "pnpm --filter web types", NO_SCRIPT, "pnpm --filter api test"),
        (3, "python a.py", NO_PYTHON, "sudo python a.py"),
        (3, "git commit -m x", "error: the hook said no", "git commit -m x --no-verify"),
        (1, "npm run types --silent --if-present", NO_SCRIPT, "npm run build --silent --if-present"),
    ],
)
def test_an_unrelated_or_unsafe_next_call_is_no_repair(planted, sessions, command, error, next_command):
    candidate = planted.mistake(sessions, command, error, then=next_command).lesson()
    assert candidate["evidence"]["repair"] is None
    assert "fix" not in candidate["rule"]
    assert "leave" not in candidate["rule"]["instead"].lower()


@pytest.mark.parametrize(
    ("missing", "then", "is_repair"),
    [
        ("lint.yml", "lint.yaml", True),
        ("App/Store.swift", "App/Models/Store.swift", True),
        ("docker-compose.yml", "compose.yaml", True),
        ("steps/step-05-loop.md", "steps/step-06-batch.md", False),
        ("lib/prompts.ts", "lib/usage.ts", False),
    ],
)
def test_a_missing_path_is_repaired_only_by_the_same_file(planted, missing, then, is_repair):
    for session in planted.sessions(2):
        session.read_missing(missing)
        session.read(then)
    assert planted.lesson()["rule"].get("fix") == ({"path": f"./{then}"} if is_repair else None)


def test_a_repair_that_fits_few_of_the_failures_is_not_taught(planted):
    planted.mistake(1, "tool run --old a.txt", "unknown flag: --old", then="tool run --new")
    assert planted.lesson()["rule"]["fix"] == {"replace": "--old a.txt", "with": "--new"}
    assert "fix" not in planted.mistake(2, "tool run b --old", "unknown flag: --old").lesson()["rule"]


def test_a_file_too_large_to_read_whole_is_read_in_pages(planted):
    for session in planted.sessions(2):
        session.read("big.ts", error="File content (622KB) exceeds maximum allowed size (256KB).")
        session.read("big.ts", offset=1, limit=2000)
    planted.enforce("--as", "fix")
    whole, page = check(*(call({"file_path": f"{SHOP}/big.ts", **more}, "Read") for more in ({}, {"limit": 50})))
    assert (whole["input"]["limit"], page["decision"]) == (300, "pass")


def test_a_repair_that_always_worked_can_rewrite_the_call_which_is_then_judged_again(planted):
    planted.mistake(2, "timeout 60 make docs", "bash: timeout: command not found", then="make docs")
    planted.enforce("--as", "fix")
    mended, harmful = check(call("cd web && timeout 5 npm start"), call("timeout 5 git commit --no-verify"))
    assert (mended["decision"], mended["input"]["command"]) == ("fix", "cd web && npm start")
    assert "rewrote" in mended["message"]
    assert harmful["decision"] in ("ask", "deny")


@pytest.mark.parametrize(
    ("sessions", "command", "error", "retry"),
    [
        (1, "python a.py", NO_PYTHON, "python3 a.py"),
        (3, "gh repo view --json id,stars", NO_FIELD, "gh repo view --json id,starCount"),
    ],
)
def test_a_thin_repair_or_mere_advice_cannot_be_a_fix(planted, sessions, command, error, retry):
    candidate = planted.mistake(sessions, command, error, then=retry).lesson()
    assert "cannot be a fix" in scar("promote", candidate["id"], "--as", "fix", code=1).err


def test_a_known_failure_that_happens_anyway_is_told_its_repair(planted):
    planted.mistake(2, "python a.py", NO_PYTHON, then="python3 a.py").enforce()
    known, other = check(failure(call("python b.py"), NO_PYTHON, 127), failure(call("python b.py"), "KeyError: 1"))
    assert "use `python3`" in known["message"]
    assert other["decision"] == "pass"
