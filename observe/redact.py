"""Takes secrets out of text, and leaves the names, flags and quotes around them.

Importing `re` costs more than the rest of a hook's work, so plain string searches decide whether any
pattern could match.
"""

from __future__ import annotations

from observe import secret_patterns as patterns
from observe.secret_patterns import is_doubtful_name, is_secret_name, regex, remembering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from observe.secret_values import Span

REDACTED = "REDACTED"
_MAX_PASSES = 5
_MAX_FOLLOWED = 64  # So many of a text's secrets are looked for elsewhere, each in a pass of its own.

_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_OTHER_BYTES = bytes(range(256)).translate(None, _NAME_BYTES)
_BLANKED = bytes.maketrans(_OTHER_BYTES, b" " * len(_OTHER_BYTES))
_NAMES_ONLY = _BLANKED.lower()
_NAMES_AS_X = _BLANKED.translate(bytes.maketrans(_NAME_BYTES, b"x" * len(_NAME_BYTES)))
_ALPHANUMERICS_AS_X = bytes.maketrans(b"_-", b"  ").translate(_NAMES_AS_X)
_ALPHANUMERICS = bytes.maketrans(b"_-", b"  ").translate(_BLANKED)
_RANDOM_RUN, _RUN_MARGIN = 12, 160
_MIXED_RUN = 10  # Next to no random string lacks so many letters and digits in a row.
_TOKEN_RUN = b"x" * patterns.TOKEN_RUN


def redact(text: str, known: Sequence[str] = ()) -> str:
    """The text with each secret value replaced by REDACTED. `known` are secrets that were seen elsewhere."""
    # One replacement can uncover another, so only a text that no longer changes is returned.
    for _ in range(_MAX_PASSES):
        if not (spans := _secrets(text)) and not known:
            return text
        repeats = _places([*known, *distinctive([text[start:end] for start, end in spans])], text)
        cleaned = _replace(text, [*spans, *repeats])
        if cleaned == text:
            return text
        text = cleaned
    return REDACTED


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _secrets(text)]


def distinctive(secrets: list[str]) -> list[str]:
    """Those that can be known again without their surroundings. The password `postgres` cannot."""
    return [
        secret
        for secret in list(dict.fromkeys(secrets))[:_MAX_FOLLOWED]
        if len(secret) >= (8 if secret.isdigit() else 6)
        and REDACTED not in secret
        and (len(secret) >= patterns.TOKEN_RUN or not regex(patterns.WORDS).fullmatch(secret))
    ]


def without(text: str, known: Sequence[str]) -> str:
    return _replace(text, _places(known, text))


def _places(values: Sequence[str], text: str) -> list[Span]:
    spans = []
    for value in values:
        end = 0
        while (start := text.find(value, end)) >= 0:
            spans.append((start, end := start + len(value)))
    return spans


def _around_random_runs(text: str) -> str:
    """The parts of a file that could hold a generated secret, so that a large one is searched in one pass."""
    classes = text.encode("ascii", "replace").translate(_ALPHANUMERICS_AS_X) + b" "
    parts, end, taken = [], 0, 0
    while (start := classes.find(b"x" * _RANDOM_RUN, end)) >= 0:
        end = classes.index(b" ", start)
        if not text[start:end].isalpha() or text[start:end].isupper():
            parts.append(
                text[taken : end + _RUN_MARGIN]
                if start - _RUN_MARGIN <= taken
                else "\n" + text[start - _RUN_MARGIN : end + _RUN_MARGIN]
            )
            taken = end + _RUN_MARGIN
    return "".join(parts)


def marked_secrets(text: str) -> list[str]:
    """Those that say what they are: a vendor's token, or the body of a private key."""
    text = _around_random_runs(text)
    lowered = text.lower()
    spans = list(_vendor_tokens(text, lowered)) if text else []
    keywords, pattern = patterns.FRAMED_SECRETS["private key after its BEGIN line"]
    if any(keyword in lowered for keyword in keywords):
        from observe.secret_values import captured

        spans += [(start, end) for start, end in captured(text, pattern) if end - start >= 60]
    return [text[start:end] for start, end in spans]


def is_secret_field(name: str, value: object) -> bool:
    """Under a name such as `key`, only a value that looks generated is a secret."""
    if is_secret_name(name):
        return True
    if not (isinstance(value, str) and is_doubtful_name(name)):
        return False
    from observe.secret_values import looks_like_a_key

    return looks_like_a_key(value)


def _replace(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(pieces) + text[done:]


@remembering
def _secrets(text: str) -> Sequence[Span]:
    lowered = text.lower()
    # One byte for each character, so that positions carry over.
    narrow = text.encode("ascii", "replace")
    spans = [*_framed_secrets(text, lowered), *_named_values(text, narrow.translate(_NAMES_ONLY))]
    if " " in text:
        spans += _secret_arguments(text, lowered)
    if _TOKEN_RUN in narrow.translate(_NAMES_AS_X) or patterns.BROKEN_TOKEN in text:
        spans += _vendor_tokens(text, lowered)
    if "://" in text and "@" in text:
        spans += _url_credentials(text)
    if text != lowered and any(map(_is_mixed, narrow.translate(_ALPHANUMERICS).split())):
        from observe.random_strings import random_strings

        rest = bytearray(narrow)
        for start, end in spans:
            rest[start:end] = b" " * (end - start)
        spans += random_strings(bytes(rest))
    return spans


def _is_mixed(run: bytes) -> bool:
    return len(run) >= _MIXED_RUN and not (run[1:].islower() or run.isupper() or run.isdigit())


def _vendor_tokens(text: str, lowered: str) -> Iterator[Span]:
    long_words = " ".join([word for word in lowered.split() if len(word) >= _RANDOM_RUN])
    long_words = long_words.replace("task-", "")  # Common, and it ends like OpenAI's prefix.
    for keywords, pattern in patterns.VENDOR_TOKENS.values():
        for keyword in keywords:
            if keyword in long_words:
                yield from (match.span() for match in regex(f"{patterns.TOKEN_START}(?:{pattern})").finditer(text))
                break


def _framed_secrets(text: str, lowered: str) -> Iterator[Span]:
    for keywords, pattern in patterns.FRAMED_SECRETS.values():
        for keyword in keywords:
            if keyword in lowered:
                from observe.secret_values import captured

                yield from captured(text, pattern)
                break


def _url_credentials(text: str) -> Iterator[Span]:
    if any("@" in word.partition("://")[2] for word in text.split()):
        from observe.secret_values import captured

        yield from captured(text, patterns.URL_PASSWORD)
        yield from captured(text, patterns.URL_TOKEN_AS_USER)


def _secret_arguments(text: str, lowered: str) -> Iterator[Span]:
    for keywords, flags, program, lead in patterns.SECRET_ARGUMENTS.values():
        for keyword in keywords:
            if keyword in lowered and any(flag in lowered for flag in flags):
                from observe.secret_values import arguments_of

                yield from arguments_of(text, program, lead)
                break


def _names(names_only: bytes) -> list[Span]:
    """The names that have a keyword in them, in order."""
    padded, found = names_only + b" ", set()
    for keyword in patterns.NAME_KEYWORDS:
        position = padded.find(keyword)
        while position >= 0:
            end = padded.find(b" ", position)
            found.add((padded.rfind(b" ", 0, position) + 1, end))
            position = padded.find(keyword, end)
    return sorted(found)


def _named_values(text: str, names_only: bytes) -> Iterator[Span]:
    done = 0
    for start, end in _names(names_only):
        if start >= done and (span := _named_value(text, start, end)):
            done = span[1]
            yield span


def _named_value(text: str, start: int, end: int) -> Span | None:
    name, before, after = text[start:end], text[max(0, start - 60) : start], text[end : end + 60]
    if before.endswith("\\") and name[0] in "nt":
        name = name[1:]
    if name.lower() == "key" and before.lower().endswith(("api ", "access ", "secret ", "license ")):
        name = "api key"
    is_assigned = after.lstrip("\\\"']*` \t").startswith(("=", ":", "?="))
    if not is_assigned and after[:1] not in " \n\"',\\":
        return None
    is_certain = is_secret_name(name) or (name in patterns.AMBIGUOUS_NAMES and after.startswith(("=", '":')))
    if not is_certain and not (is_assigned and is_doubtful_name(name)):
        return None
    from observe.secret_values import value_of_name

    return value_of_name(text, name, end, before, after, is_assigned=is_assigned, is_certain=is_certain)
