"""Where a home keeps what the agent may not read."""

import os

SECRETS_FOLDER = "secrets"


def passphrase_file(home: str) -> str:
    return f"{home}/{SECRETS_FOLDER}/passphrase.json"


def scrubbed_file(home: str) -> str:
    return f"{home}/{SECRETS_FOLDER}/scrubbed.json"


def withholds_any(home: str) -> bool:
    """A home that withholds nothing is spared the search."""
    return os.access(passphrase_file(home), os.F_OK) or os.access(scrubbed_file(home), os.F_OK)
