"""The person's passphrase. It is stored as a fingerprint, and withheld from all else that is stored."""

from __future__ import annotations

import os

from observe.errors import NewerFormat, ScarError
from observe.files import write_atomically
from observe.lean import dumps, loads
from observe.secrets_folder import passphrase_file
from observe.withheld import WITHHELD_FORMAT, find, fingerprint

SHORTEST, LONGEST = 12, 100
_CHECKSUM_BITS = 13


def _refuse_newer(home: str) -> None:
    try:
        with open(passphrase_file(home), "rb") as file:
            if loads(file.read())["format"] > WITHHELD_FORMAT:
                raise NewerFormat(passphrase_file(home))
    except (FileNotFoundError, ValueError, KeyError, TypeError):  # A damaged one may be replaced.
        pass


def remove_passphrase(home: str) -> None:
    _refuse_newer(home)
    if os.path.exists(passphrase_file(home)):
        os.remove(passphrase_file(home))


def save_passphrase(home: str, text: str) -> None:
    _refuse_newer(home)
    text = text.strip()
    if not SHORTEST <= len(text) <= LONGEST or text.isdigit():
        raise ScarError(f"A passphrase has {SHORTEST} to {LONGEST} characters, not all digits. Try a few odd words.")
    if not (text[0].isalnum() and text.isprintable()) or '"' in text or "\\" in text:  # JSON would respell those.
        raise ScarError('A passphrase starts with a letter or a digit, and holds no " or \\. Choose another.')
    stored = {"format": WITHHELD_FORMAT, "fingerprints": [fingerprint(text, _CHECKSUM_BITS)]}
    write_atomically(passphrase_file(home), dumps(stored))


def find_passphrase(home: str, text: bytes) -> bool:
    return bool(find(passphrase_file(home), text))
