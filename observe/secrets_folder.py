"""Where a home keeps what the agent may not read."""

import os

SECRETS_FOLDER = "secrets"


def passphrase_file(home: str) -> str:
    return f"{home}/{SECRETS_FOLDER}/passphrase.json"


def scrubbed_file(home: str) -> str:
    return f"{home}/{SECRETS_FOLDER}/scrubbed.json"


def find_withheld(home: str, text: bytes) -> list[str]:
    """A home that withholds nothing is spared loading the search."""
    if not (files := [file for file in (passphrase_file(home), scrubbed_file(home)) if os.access(file, os.F_OK)]):
        return []
    from observe.withheld import find

    return [value for file in files for value in find(file, text)]
