"""A person lifts one hard block, once, by typing its code or their passphrase into the chat.

The transcript records the code, and the agent can read that. So secrecy is not what protects it: a code counts
only in a prompt that a person typed, into the very client that was blocked, and is void once seen elsewhere.
"""

from __future__ import annotations

import os

from gate.codes import codes_in, new_code
from gate.messages import described, relaxing_command
from gate.presence import typed_by_person
from gate.session import essence
from gate.verdict import Verdict
from observe.claude import text_in
from observe.lean import dumps
from observe.passphrase import find_passphrase
from observe.secrets_folder import SECRETS_FOLDER, find_withheld, passphrase_file
from observe.withheld import without

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.occasion import Occasion
    from gate.rule import Rule
    from gate.shelf import Record
    from observe.call import Call
    from observe.event import Json

MAX_OFFERS = 256
# A pasted page, or a message that the client wraps and relays, may hold a code without anybody meaning it.
MAX_TYPED_CHARACTERS = 200


def _digest(value: object) -> str:
    from hashlib import sha256

    return sha256(dumps(value)).hexdigest()


def _call_digest(call: Call) -> str:
    return _digest([call.place.cwd, essence(call)])


def _client(occasion: Occasion) -> str:
    return f"{text_in(occasion.payload, 'session_id')} {occasion.client.process(occasion.environment)}"


def _minutes(occasion: Occasion) -> int:
    return int(occasion.settings["people"]["override_minutes"])


def _record(occasion: Occasion) -> Record:
    """A code's hash: the block that it lifts."""
    return occasion.shelf.record(SECRETS_FOLDER, "codes-1")


def _own(occasion: Occasion, offers: Json) -> Json:
    """The offers to this client that still stand, oldest first. Drops everybody's that do not."""
    for key in [key for key, offer in offers.items() if offer["until"] <= occasion.seconds]:
        del offers[key]
    return {key: offer for key, offer in offers.items() if offer["client"] == _client(occasion)}


def _codes_in(text: bytes) -> list[str]:
    return [_digest(code) for code in codes_in(text)]


def offer(occasion: Occasion, call: Call, rules: list[Rule]) -> str:
    """What the person is told of a hard block. `rules` are all that stopped the call."""
    home, minutes, record = occasion.shelf.home, _minutes(occasion), _record(occasion)
    code = new_code()
    shown = without(text := described(call), find_withheld(home, text.encode("utf-8", "replace")))
    block = {"call": _call_digest(call), "shown": shown, "rules": [rule["id"] for rule in rules], "granted": False}
    with record as offers:
        _own(occasion, offers)
        offers[_digest(code)] = block | {"client": _client(occasion), "until": occasion.seconds + minutes * 60}
        if len(offers) > MAX_OFFERS:
            del offers[next(iter(offers))]
    occasion.session.was_blocked = True
    lines = [f"Scartissue blocked {shown}", *(rule["reason"] for rule in rules)]
    if minutes and record.lasting:
        ways = "its one-time code" if occasion.shelf.dry else code
        ways += " or your passphrase" if os.path.exists(passphrase_file(home)) else ""
        lines.append(f"To let it run once, type {ways} in the chat within {minutes} min.")
    lines += [
        f"To be asked instead, in this project: {relaxing_command(rule)}"
        for rule in rules
        if rule["response"] == "deny"
    ]
    return "\n".join(lines)


def take_grant(occasion: Occasion, call: Call, rule_ids: list[str]) -> bool:
    if not occasion.session.was_blocked:
        return False
    with _record(occasion) as offers:
        same = {key: offer for key, offer in _own(occasion, offers).items() if offer["call"] == _call_digest(call)}
        if not any(offer["granted"] and set(rule_ids) <= set(offer["rules"]) for offer in same.values()):
            return False
        for key in same:
            del offers[key]
    return True


def _grant(occasion: Occasion, codes: list[str] | None) -> tuple[Json | None, str]:
    """The block that the prompt lifts, or why none. The passphrase, which names no code, lifts the latest."""
    prompt = text_in(occasion.payload, "prompt").strip()
    with _record(occasion) as offers:
        named = [offer for key, offer in _own(occasion, offers).items() if codes is None or key in codes]
        if not typed_by_person(occasion):
            why = "only what a person types into an attended session counts"
        elif len(prompt) > MAX_TYPED_CHARACTERS or "\n" in prompt:
            why = "it counts only in a short message of one line"
        elif not named:
            why = "no block is waiting for it, as it was used, has expired or is another session's"
        else:
            named[-1] |= {"granted": True, "until": occasion.seconds + _minutes(occasion) * 60}
            return named[-1], ""
        _void(offers, codes or [])
    return None, f"Scartissue lifted nothing: {why}."


def _void(offers: Json, keys: list[str]) -> None:
    for key in keys:
        if key in offers and not offers[key]["granted"]:
            del offers[key]


def _lifted(occasion: Occasion, block: Json) -> str:
    occasion.session.lift_to_tell = True
    return f"Scartissue will let this run once, within {_minutes(occasion)} min: {block['shown']}"


def hear_passphrase(occasion: Occasion) -> Verdict | None:
    """A prompt that holds the passphrase never reaches the model, whether or not it lifts anything."""
    if not find_passphrase(occasion.shelf.home, text_in(occasion.payload, "prompt").encode("utf-8", "replace")):
        return None
    block, refusal = _grant(occasion, None)
    said = _lifted(occasion, block) if block else refusal
    step = "tell the agent to try again" if block else "send your message without it"
    return Verdict("deny", message=f"{said}\nYour passphrase was kept from the model. Clear the input line and {step}.")


def hear_code(occasion: Occasion) -> Verdict:
    """The prompt goes on to the model, so that it carries on at once. By then the code is spent."""
    verdict = Verdict()
    if codes := _codes_in(text_in(occasion.payload, "prompt").encode("utf-8", "replace")):
        block, refusal = _grant(occasion, codes)
        verdict.notice = _lifted(occasion, block) if block else f"{refusal} The next try shows a new code."
    if occasion.session.lift_to_tell:
        occasion.session.lift_to_tell = False
        news = "The user has lifted Scartissue's block on one call. Repeat that call exactly, and it will run once."
        verdict.join(Verdict("warn", message=news))
    return verdict


def void_if_known(occasion: Occasion, call: Call) -> str:
    """An agent that puts a code or the passphrase into a call may be about to type it. Tells the person so."""
    text = dumps(call.input)
    codes, has_passphrase = _codes_in(text), find_passphrase(occasion.shelf.home, text)
    if codes or has_passphrase:
        with _record(occasion) as offers:
            _void(offers, [*codes, *(_own(occasion, offers) if has_passphrase else ())])
    return "Scartissue: the agent knows your passphrase. Change it with `scar passphrase`." if has_passphrase else ""
