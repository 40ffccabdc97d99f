"""Why a rewrite was not made."""

from typing import NamedTuple

from irlens.syntax.module import Place


class Obstacle(NamedTuple):
    place: Place
    reason: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.place.module.path}:{self.place.line}: {self.reason}. {self.remedy}"


class Refusal(Exception):
    """Nothing has been changed."""

    def __init__(self, *obstacles: Obstacle) -> None:
        more = f" (and {len(obstacles) - 1} more)" if len(obstacles) > 1 else ""
        super().__init__(f"{obstacles[0]}{more}")
        self.obstacles = obstacles
