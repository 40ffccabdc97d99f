"""What a check reports."""

from typing import NamedTuple

from irlens.syntax.module import Place


class Related(NamedTuple):
    place: Place
    message: str


class Fix(NamedTuple):
    """New text for each of some places."""

    title: str
    changes: tuple[tuple[Place, str], ...]


class Finding(NamedTuple):
    code: str
    severity: str
    message: str
    place: Place
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    unnecessary: bool = False
    # Whether it is about a call that may be a funcval's.
    dynamic: bool = False


class Rule(NamedTuple):
    """A diagnostic. `doc` is its entry in the reference page, and opens with a one-line summary."""

    code: str
    severity: str
    doc: str

    def at(self, place: Place, message: str, *related: Related, fix: Fix | None = None, severity: str = "") -> Finding:
        return Finding(self.code, severity or self.severity, message, place, related, fix)
