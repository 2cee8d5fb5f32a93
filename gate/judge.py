"""Before a call: (call, session, index) in, verdict out."""

from __future__ import annotations

from gate.made import expected_files
from gate.matcher import match
from gate.trail import heads_of
from gate.verdict import Verdict
from gate.world import Situation, World
from observe.call import Call
from observe.errors import UnreadableCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gate.index import Index
    from gate.matcher import Known, Match
    from gate.rule import Decision
    from gate.session import Session

MAX_REWRITES = 8
# From the gentlest response to the firmest. A stop costs less than a question, but `ask` may let the call run.
_DECISIONS: dict[str, Decision] = {
    "log": "pass",
    "warn": "warn",
    "fix": "fix",
    "ask": "ask",
    "once": "deny",
    "deny": "deny",
}


class Judge:
    """Judges one call."""

    def __init__(
        self,
        index: Index,
        session: Session,
        world: World,
        agent: str,
        take_grant: Callable[[list[str]], bool] | None = None,
    ) -> None:
        """`take_grant` says whether a person lifted these rules for this call, which uses their grant up."""
        self._take_grant = take_grant
        self._index = index
        self._session = session
        self._world = world
        self._agent = agent
        self._shadow: dict[str, None] = {}
        self._seen: Situation | None = None

    def verdict(self, call_id: str, call: Call) -> Verdict:
        try:
            fired, final = self._settle(call)
        except UnreadableCall as limit:
            return Verdict("ask", message=f"Scartissue cannot check this call: {limit}. Split it into smaller ones.")
        once = [found.rule["id"] for found, response in fired if response == "once"]
        retried = [rule_id for rule_id in once if rule_id in self._session.stopped_before(call, self._agent)]
        fired = [(found, response) for found, response in fired if found.rule["id"] not in retried]
        lifted = self._lifted(fired)
        fired = [(found, response) for found, response in fired if found.rule["id"] not in lifted]
        verdict = Verdict()
        if fired:
            from gate.messages import message

            firmest = max((response for _, response in fired), key=list(_DECISIONS).index)
            is_stopped = _DECISIONS[firmest] == "deny"
            untold = ("log", "warn") if is_stopped else ("log",)
            told = [found.rule for found, response in fired if response not in untold]
            verdict = Verdict(
                _DECISIONS[firmest], [found.rule for found, _ in fired], message(firmest, told) if told else ""
            )
            if final is not call and not is_stopped:
                verdict.input = final.input
            if firmest == "once":
                self._session.note_stop(call, self._agent, [rule_id for rule_id in once if rule_id not in retried])
        verdict.fired, verdict.shadow, verdict.retried, verdict.lifted = fired, list(self._shadow), retried, lifted
        verdict.seen = self._seen
        retests = [found.rule["id"] for found, _ in fired if found.rule.get("retest")]
        self._session.note_start(
            call_id, heads_of(final), once + retests, expected_files(final, self._session, self._world)
        )
        if verdict.decision == "warn":  # A guard's warning is the same each time, so a session hears it once.
            guards = [found.rule for found, _ in fired if found.rule["origin"] == "builtin"]
            self._session.stood_down += [rule["id"] for rule in guards if rule["response"] == "warn"]
        return verdict

    def _lifted(self, fired: list[tuple[Match, str]]) -> list[str]:
        if not self._take_grant or all(response not in ("ask", "deny") for _, response in fired):
            return []
        blocking = [found.rule["id"] for found, response in fired if response in ("once", "ask", "deny")]
        return blocking if self._take_grant(blocking) else []

    def _settle(self, call: Call) -> tuple[list[tuple[Match, str]], Call]:
        """Every rule that fires, with its response, and the call once all fixes are made and judged again."""
        fired: dict[str, tuple[Match, str]] = {}
        current = call
        for rewrites in range(MAX_REWRITES + 1):
            rewritten = None
            for found in self._matches(current):
                response = self._response(found)
                if response == "fix":
                    from gate.fixes import apply_fix

                    fixed = apply_fix(found.rule["fix"], found.action, current) if rewrites < MAX_REWRITES else None
                    rewritten = rewritten or fixed
                    response = "fix" if fixed else self._stop_once()
                fired[found.rule["id"]] = found, response
            if rewritten is None:
                break
            current = Call(call.tool, rewritten, call.place)
        # A fix that did not take must not leave the call half rewritten.
        return list(fired.values()), current if any(response == "fix" for _, response in fired.values()) else call

    def _matches(self, call: Call) -> list[Match]:
        rules = [rule for rule in self._index.rules_for(call) if rule["response"] != "brief"]
        session, settings = self._session, self._index.settings(call.place)
        situation = Situation(call, self._world, session.earlier, session.since_edit, settings, session)
        self._seen = self._seen or situation
        known: Known = {}
        matches = [found for rule in rules if (found := match(rule, situation, known))]
        self._shadow.update({found.rule["id"]: None for found in matches if found.rule.get("shadow")})
        silent = [*self._shadow, *self._session.stood_down]
        return [found for found in matches if found.rule["id"] not in silent]

    def _response(self, found: Match) -> str:
        if found.rule["response"] == "log":
            return "log"
        if not found.certain or found.rule.get("retest"):
            return "warn"
        return self._stop_once() if found.rule["response"] == "once" else found.rule["response"]

    def _stop_once(self) -> str:
        return "once" if self._session.lasting else "warn"
