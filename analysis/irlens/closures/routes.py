"""Retraces the ways by which solved flow took a value."""

from collections import deque

from irlens.closures.flow import Flow, Site
from irlens.closures.solver import LOST, Location
from irlens.program.program import Symbol

# A function's address, or the value of a node or of a field.
Source = Symbol | Site | int


class Routes:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._searched: dict[Source, dict[int, int]] = {}

    def reached_from(self, source: Site | int) -> set[Site]:
        """The nodes to which a value goes."""
        return set(filter(None, map(self._flow.site_of, self._search(source))))

    def between(self, source: Source, site: Site) -> list[Site | Location]:
        """The shortest way by which a value reaches a node."""
        steps, start = self._stretch(source, self._node(site))
        seen = set()
        while (step := self._flow.steps.came_from.get((start, source))) and step not in seen:
            seen.add(step)
            source = step[1]
            earlier, start = self._stretch(source, step[0])
            steps = earlier and earlier + steps
        return steps

    def _node(self, site: Site | int) -> int:
        return site if isinstance(site, int) else self._flow.instances[site.function].base + site.node

    def _search(self, source: Source) -> dict[int, int]:
        """The node that each one is first reached from, breadth first."""
        if source in self._searched:
            return self._searched[source]
        flow = self._flow
        starts = flow.sources.get(source, []) if isinstance(source, Symbol) else [self._node(source)]
        carried = {number for node in starts for number in flow.holds[node] if number > LOST}
        if isinstance(source, Symbol):
            carried = {number for number in carried if flow.locations[number].object.key == source}
        came_from, queue = dict.fromkeys(starts, -1), deque(starts)
        while queue:
            node = queue.popleft()
            for following in flow.edges[node] or ():
                # Past a crowded node that dropped the value, the edges lead to most of the program.
                is_carried = not carried or not carried.isdisjoint(flow.holds[following])
                if is_carried and following > LOST and following not in came_from:
                    came_from[following] = node
                    queue.append(following)
        self._searched[source] = came_from
        return came_from

    def _stretch(self, source: Source, goal: int) -> tuple[list[Site | Location], int]:
        """The way back as far as any arithmetic in a table map, and the node at which it starts."""
        came_from = self._search(source)
        steps: list[Site | Location] = []
        start = -1
        while goal in came_from:
            steps.append(self._flow.site_of(goal) or self._flow.field_at(goal))
            start, goal = goal, came_from[goal]
        return steps[::-1], start
