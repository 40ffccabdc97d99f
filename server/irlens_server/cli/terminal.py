"""Output for people at a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Keeps names and lines from the user's files from acting as terminal commands."""
    return _CONTROL.sub("\ufffd", text)
