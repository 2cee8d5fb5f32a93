"""Overrides, presence, strikes and switches, through the hook's process."""

import json
import re

import pytest

from tests.helpers import batch, check, decision, hook, logged, payload, post, pre, scar, scar_home, told
from tests.launch_rules import ATTENDED, HEADLESS, PASSPHRASE, configure, set_passphrase, write_launch_rules


@pytest.fixture(autouse=True)
def rules(project, quick_compile, monkeypatch):
    write_launch_rules()
    scar("compile")
    for name, value in ATTENDED.items():
        monkeypatch.setenv(name, value)


def prompt(text, **fields):
    return payload("UserPromptSubmit", prompt=text, **fields)


def blocked(command="launch now", **fields):
    """The code that the person is shown."""
    answer = hook(pre(command, **fields))
    [code] = re.findall(r"lift-\d+", answer["systemMessage"])
    assert decision(answer) == "deny"
    assert code not in told(answer)
    return code


def runs(command="launch now", env=None, **fields):
    return decision(hook(pre(command, **fields), env)) == "pass"


def stored():
    return b"".join(path.read_bytes() for path in scar_home().rglob("*") if path.is_file()).lower()


def at(minute, sent):
    return sent | {"timestamp": f"2027-01-{1 + minute // 1440:02}T{minute // 60 % 24:02}:{minute % 60:02}:00Z"}


@pytest.mark.parametrize("typed", ["{}", " {} ", "ok, `{}`: go ahead"])
def test_a_code_lifts_that_one_call_once(typed, home):
    code = blocked()
    assert code.encode() not in stored()
    answer = hook(prompt(typed.format(code.upper())))
    assert "`launch now`" in answer["systemMessage"]
    assert "Repeat that call" in told(answer)
    others = [runs("launch later"), runs("launch now; scuttle"), runs(cwd=home), runs(session="s2")]
    assert others == [False] * 4
    assert [runs(), runs()] == [True, False]
    assert [event["lifted"] for event in logged("verdict") if "lifted" in event] == [["ship.launch"]]
    assert "lifted nothing" in hook(prompt(code))["systemMessage"]
    assert not runs()


def test_a_wrong_code_lifts_nothing():
    blocked()
    assert "lifted nothing" in hook(prompt("lift-00000000"))["systemMessage"]
    assert not runs()


def test_a_rule_that_the_person_was_not_shown_is_not_lifted():
    hook(prompt(blocked("launch; mutter")))
    scar("set", "ship.mutter", "deny", "--everywhere")
    assert decision(hook(pre("launch; mutter"))) == "deny"


CHANNELS = {
    "a tool's output": lambda text: hook(post(pre("cat notes"), text)),
    "the agent's last words": lambda text: hook(payload("Stop", last_assistant_message=text)),
    "a task notification": lambda text: hook(prompt(f"<task-notification>{text}</task-notification>")),
    "a relayed message": lambda text: hook(prompt(f"Another session says:\n{text}")),
    "a subagent": lambda text: hook(prompt(text, agent_id="a1")),
    "a headless client": lambda text: hook(prompt(text), HEADLESS),
    "a second client in a terminal": lambda text: hook(prompt(text), {"CLAUDE_PID": "300"}),
    "another session": lambda text: hook(prompt(text, session="s2")),
    "a scheduled prompt": lambda text: [hook(pre({"prompt": text}, "CronCreate")), hook(prompt(text))],
    "an earlier session's schedule": lambda text: [
        hook(payload("Stop", session_crons=[{"prompt": text}])),
        hook(prompt(text)),
    ],
    "keys that the agent sends": lambda text: [hook(pre(f"type-keys '{text}'")), hook(prompt(text))],
}


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("secret", ["code", "passphrase"])
def test_nothing_but_a_person_lifts_a_block(channel, secret):
    set_passphrase()
    code = blocked()
    CHANNELS[channel](code if secret == "code" else PASSPHRASE)
    assert not runs()
    assert PASSPHRASE.encode() not in stored()


@pytest.mark.parametrize(
    ("holding", "is_void"),
    [
        (lambda code: {"text": f"é {code.upper()}"}, True),
        (lambda code: {"steps": [{"keys": [1, code]}]}, True),
        (lambda code: {code: None}, True),
        (lambda code: {"text": code[:-1]}, False),
    ],
    ids="capitals nested key part".split(),
)
def test_a_code_anywhere_in_a_call_is_void_in_a_home_without_a_passphrase(holding, is_void):
    code = blocked()
    hook(pre(holding(code), "mcp__terminal__send"))
    hook(prompt(code))
    assert runs() != is_void


@pytest.mark.parametrize("typed", [PASSPHRASE, PASSPHRASE.title(), f"fine: {PASSPHRASE}go on"])
def test_the_passphrase_lifts_the_latest_block_and_goes_no_further(typed):
    set_passphrase()
    blocked("scuttle")
    blocked()
    answer = hook(prompt(typed))
    assert (answer["decision"], answer["hookSpecificOutput"]["suppressOriginalPrompt"]) == ("block", True)
    assert "Repeat that call" in told(hook(prompt("try again")))
    assert [runs("scuttle"), runs(), runs()] == [False, True, False]
    assert PASSPHRASE.encode() not in stored() + json.dumps(answer).lower().encode()


def test_the_passphrase_lifts_nothing_in_advance_and_is_withheld_even_with_the_gate_off():
    set_passphrase()
    assert hook(prompt(PASSPHRASE))["decision"] == "block"
    assert hook(prompt(PASSPHRASE), {"POLICY_GATE_ENABLED": "0"})["decision"] == "block"
    assert not runs()


def test_an_import_leaves_the_passphrase_out_of_the_log(tmp_path):
    set_passphrase()
    row = {"type": "user", "sessionId": "old", "message": {"content": f"First\n{PASSPHRASE.upper()}, last"}}
    (tmp_path / "old.jsonl").write_text(json.dumps(row))
    scar("import", tmp_path / "old.jsonl")
    assert [event["text"] for event in logged("prompt")] == ["First\nREDACTED, last"]


@pytest.mark.parametrize("phrase", ["short", "1234567890123", 'a "quoted" passphrase', "!starts with a mark"])
def test_a_passphrase_that_could_not_be_kept_safe_is_refused(phrase):
    assert "A passphrase" in set_passphrase(phrase, code=1).err


def test_a_removed_passphrase_lifts_nothing():
    set_passphrase()
    scar("passphrase", "--remove")
    blocked()
    hook(prompt(PASSPHRASE))
    assert not runs()


@pytest.mark.parametrize(("typed", "retried", "expected"), [(4, 8, "pass"), (6, 7, "deny"), (1, 7, "deny")])
def test_an_offer_and_a_grant_each_last_five_minutes(typed, retried, expected):
    set_passphrase()
    answers = check(at(0, pre("launch")), at(typed, prompt(PASSPHRASE)), at(retried, pre("launch")))
    assert answers[-1]["decision"] == expected


def test_check_shows_no_code_and_uses_up_no_grant():
    hook(prompt(blocked()))
    before = stored()
    printed = json.dumps(check(pre("launch now"), pre("scuttle"))) + scar("check", "scuttle").out
    assert not re.search(r"lift-\d", printed)
    assert stored() == before
    assert runs()


@pytest.mark.parametrize(
    ("presence", "env", "in_hook", "in_check"),
    [
        ("auto", ATTENDED, "ask", "ask"),
        ("auto", HEADLESS, "deny", "ask"),
        ("auto", HEADLESS | {"CLAUDE_CODE_SESSION_ATTENDED": ""}, "deny", "ask"),
        ("unattended", ATTENDED, "deny", "deny"),
        ("attended", HEADLESS, "ask", "ask"),
    ],
)
def test_a_question_becomes_a_denial_where_nobody_can_answer(presence, env, in_hook, in_check, monkeypatch):
    configure(f'[people]\npresence = "{presence}"')
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    answer = hook(pre("announce"))
    assert (decision(answer), check(pre("announce"))[0]["decision"]) == (in_hook, in_check)
    assert "Do without." in told(answer)
    assert ("lift-" in json.dumps(hook(pre("launch")))) == (in_hook == "ask")


def levels(answer):
    said = ("been denied" in told(answer), "has tried" in str(answer))
    return sum(said) + (answer.get("continue") is False)


def test_rephrasing_escalates_until_an_unattended_run_is_ended():
    tries = ["launch ./a", "sudo launch ./a", "scuttle ./a", "sh -c 'launch b'", "launch ./a"]
    answers = [hook(pre(command), HEADLESS) for command in tries]
    assert [levels(answer) for answer in answers] == [0, 1, 2, 2, 3]
    assert {decision(answer) for answer in answers} == {"deny"}
    assert hook(pre("ls ./a"), HEADLESS) == {}


def test_an_attended_run_is_never_ended():
    assert [levels(hook(pre("launch"))) for _ in range(6)] == [0, 1, 2, 2, 2, 2]


def test_strikes_outlive_a_session_but_end_no_run_at_its_first_try(home):
    assert [levels(hook(pre("launch", session=f"s{number}"), HEADLESS)) for number in range(6)] == [0, 1, 2, 2, 2, 2]
    assert [levels(hook(pre("launch", session="s5"), HEADLESS)) for _ in range(2)] == [2, 3]
    assert levels(hook(pre("launch", cwd=home, session="elsewhere"), HEADLESS)) == 0


@pytest.mark.parametrize(
    ("first", "second", "minutes", "is_firmer"),
    [
        ("launch a", "launch a", 1400, True),
        ("launch a", "launch a", 1450, False),
        ("launch a", "launch b", 1, True),
        ("launch a", "launch b", 60, False),
        ("launch a", "scuttle b", 1, False),
        ("fumble a", "launch a", 1, False),
        ("announce a", "launch a", 1, False),
    ],
)
def test_a_strike_is_a_recent_hard_block_of_the_same_aim(first, second, minutes, is_firmer):
    assert ("denied 2 times" in check(at(0, pre(first)), at(minutes, pre(second)))[1]["message"]) == is_firmer


def test_calls_made_side_by_side_are_one_strike():
    hook(post(pre("ls")), HEADLESS)
    calls = [pre(f"launch {number}") for number in range(5)]
    assert [levels(hook(call, HEADLESS)) for call in calls] == [0] * 5
    hook(batch(*[(call, "PreToolUse:Bash hook error: no") for call in calls]), HEADLESS)
    assert levels(hook(pre("launch 0"), HEADLESS)) == 1


def test_a_lifted_call_loses_its_strikes():
    blocked()
    hook(prompt(blocked()))
    assert runs()
    assert levels(hook(pre("launch now"))) == 0


def test_a_damaged_record_of_strikes_leaves_the_block_standing():
    blocked()
    [record] = (scar_home() / "strikes").iterdir()
    record.write_text('{"strikes": [1]}')
    assert not runs()


@pytest.mark.parametrize("value", ["0", "false", " Off "])
def test_with_the_gate_off_calls_run_are_logged_and_the_person_is_told(value):
    env = {"POLICY_GATE_ENABLED": value}
    assert "POLICY_GATE_ENABLED is off" in hook(pre("launch"), env).pop("systemMessage")
    assert hook(pre("launch"), env) == {}
    assert "POLICY_GATE_ENABLED is off" in hook(payload("SessionStart", source="resume"), env)["systemMessage"]
    assert len(logged("call")) == 2


def test_only_a_clear_no_in_the_hooks_environment_switches_the_gate_off():
    assert not runs(env={"POLICY_GATE_ENABLED": "flase"})
    assert not runs("POLICY_GATE_ENABLED=false launch")
    assert not runs(POLICY_GATE_ENABLED="false")


def test_with_strikes_off_blocks_hold_and_nothing_escalates():
    answers = [hook(pre("launch"), HEADLESS | {"STRIKE_TRACKING_ENABLED": "false"}) for _ in range(5)]
    assert {(decision(answer), levels(answer)) for answer in answers} == {("deny", 0)}
    assert "STRIKE_TRACKING_ENABLED is off" in answers[0]["systemMessage"]
