"""One hook payload in; the verdict and the events to log out. The hook and `scar check` both come through here."""

from __future__ import annotations

import os

from gate import discipline
from gate.made import note_batch
from gate.presence import note_scheduled
from gate.switches import GATE, switched_off, switches_notice
from gate.verdict import Verdict
from gate.world import CHECKS, World
from observe.errors import UnreadableCall
from observe.excerpt import CUT, excerpt, input_secrets, without_secrets
from observe.outcome import FAILED
from observe.redact import REDACTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.index import Index
    from gate.occasion import Occasion
    from gate.session import Session
    from observe.call import Call
    from observe.event import Event


def _note_world(event: Event, world: World) -> Event:
    if world.answers:
        event["world"] = {excerpt(question): answer for question, answer in world.answers.items()}
    return event


def _after_failure(index: Index, session: Session, world: World, call: Call, outcome: Event) -> Verdict:
    """Also records how the world stood for the blamed action, so that the learner can use checks on it."""
    from gate.advice import after_failure
    from gate.facts import subjects
    from observe.diagnosis import diagnose

    diagnosis = diagnose(call, outcome.get("line", ""))
    if diagnosis and diagnosis.action:
        for check in CHECKS:
            for subject in subjects(check, diagnosis.action)[:4]:
                world.ask(check, subject)
    return after_failure(index, session, world, call, outcome)


def _before_call(occasion: Occasion, event: Event, call: Call, world: World) -> Verdict:
    """Few calls are stopped, so the rest are spared the imports that a stop needs."""
    from gate.judge import Judge

    def take_grant(rule_ids: list[str]) -> bool:
        from gate import overrides

        return overrides.take_grant(occasion, call, rule_ids)

    judge = Judge(occasion.index, occasion.session, world, event.get("agent", ""), take_grant)
    verdict = occasion.answer = judge.verdict(event["id"], call)
    if verdict.input is not None:
        from gate.rewrites import settle_rewrite

        settle_rewrite(occasion, call, event.get("agent", ""), verdict)
    if occasion.session.was_blocked:
        from gate.codes import may_hold_code_or_passphrase

        if may_hold_code_or_passphrase(occasion.shelf.home, call.input):
            from gate.overrides import void_if_known

            verdict.tell_person(void_if_known(occasion, call))
    if verdict.decision in ("ask", "deny") or verdict.lifted:
        from gate.people import involve_people

        involve_people(occasion, event, call, verdict)
    return verdict


def _respond(occasion: Occasion, event: Event, call: Call | None, world: World, is_on: bool) -> Verdict:
    verdict = Verdict()
    if event["type"] == "call" and call and is_on:
        verdict = _before_call(occasion, event, call, world)
    elif event["type"] == "outcome" and call:
        if event["status"] in FAILED:
            try:
                verdict = _after_failure(occasion.index, occasion.session, world, call, event)
            except UnreadableCall:
                pass
            _note_world(event, world)
        occasion.session.note_outcome(event, call, event.get("agent", ""))
    elif event["type"] == "session" and event["kind"] in ("start", "agent_start"):
        from gate.advice import brief

        verdict = brief(occasion.index, occasion.place)
    return verdict if is_on else Verdict()


def _apply_rules(occasion: Occasion, is_on: bool) -> None:
    for observed in occasion.observed:
        is_live = not occasion.place.is_remote and os.path.isdir(occasion.place.cwd)
        event, world = observed.event, World(live=is_live, environment=occasion.environment)
        world.transcript = str(occasion.payload.get("transcript_path", ""))
        occasion.events.append(event)
        occasion.session.note_logged(event)
        verdict = _respond(occasion, event, observed.call, world, is_on)
        if verdict.is_worth_logging or (event["type"] == "call" and world.answers):
            occasion.events.append(_note_world(verdict.as_event(event, occasion.index.version), world))
        if occasion.answer.decision == "pass":
            occasion.answer = verdict


def _apply_discipline(occasion: Occasion) -> None:
    verdict = discipline.respond(occasion, occasion.answer)
    if verdict.decision == "ask":
        from gate.people import settle_question

        settle_question(occasion, verdict)
    occasion.answer.join(verdict)


def _forget_secrets(occasion: Occasion) -> None:
    """The session and the world's answers keep a call's words, without those around them that show a secret."""
    session, logged = occasion.session, repr([event.get("input") for event in occasion.events])
    session.met_secret = session.met_secret or REDACTED in logged or CUT in logged
    calls = [observed.call for observed in occasion.observed if observed.call and session.met_secret]
    if known := [secret for call in calls for secret in input_secrets(call.tool, call.input)]:
        vars(session).update(without_secrets(session.stored(), known))
        for event in (event for event in occasion.events if "world" in event):
            event["world"] = without_secrets(event["world"], known)


def _notices(occasion: Occasion) -> list[str]:
    notices, switches = [], switches_notice(occasion.environment)
    is_start = occasion.name == "SessionStart" and occasion.payload.get("source") != "compact"
    if is_start or switches != occasion.session.told_switches:
        occasion.session.told_switches = switches
        notices.append(switches)
    if is_start:
        from gate.notices import start_notice

        notices.append(start_notice(occasion.shelf.home, occasion.time))
    return notices + occasion.index.take_notices()


def dispatch(occasion: Occasion) -> Verdict:
    """Leaves the events to log in the occasion."""
    is_on, is_prompt = GATE not in switched_off(occasion.environment), occasion.name == "UserPromptSubmit"
    if is_prompt:
        from gate import overrides

        if withheld := overrides.hear_passphrase(occasion):  # Nothing else may see it, or it could be stored.
            occasion.answer = withheld
            return withheld
    note_scheduled(occasion)
    _apply_rules(occasion, is_on)
    if occasion.name == "PostToolBatch":
        note_batch(occasion.session)
    if is_on and is_prompt:
        occasion.answer.join(overrides.hear_code(occasion))
    # It reads the checkout, runs programs in it, and must know how calls ended.
    if is_on and not occasion.place.is_remote and occasion.client.is_observed:
        _apply_discipline(occasion)
    _forget_secrets(occasion)
    for notice in _notices(occasion):
        occasion.answer.tell_person(notice)
    return occasion.answer
