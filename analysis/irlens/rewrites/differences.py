"""The smallest edits that turn a module into its rewritten self."""

import re
from collections.abc import Iterator
from itertools import accumulate

from irlens.syntax.module import Edit, Module
from irlens.syntax.outline import Item


def _changed_runs(old: Module, new: Module) -> Iterator[tuple[int, str, str]]:
    """Each stretch between two items that the modules share: its offset, its old text and its new."""
    counterpart = {(item.kind, item.name): index for index, item in enumerate(old.items) if item.name}
    done = 0
    waiting: list[Item] = []
    for item in (*new.items, None):
        index = (
            len(old.items)
            if item is None
            else old.index_of(item)
            if item in old
            else counterpart.get((item.kind, item.name), -1)
        )
        if index >= done:
            if waiting or index > done:
                yield (
                    old.starts[done],
                    "".join(one.text for one in old.items[done:index]),
                    "".join(one.text for one in waiting),
                )
            if item and item is not old.items[index]:
                yield old.starts[index], old.items[index].text, item.text
            done, waiting = index + 1, []
        elif item:
            waiting.append(item)


def line_edits(old: Module, new: Module) -> list[Edit]:
    """In order, and each of whole lines wherever items start lines."""
    # difflib takes minutes on a function of 100,000 lines.
    from rapidfuzz.distance import Levenshtein

    edits: list[Edit] = []
    for base, before, after in _changed_runs(old, new) if old is not new else ():
        ours, theirs = before.splitlines(keepends=True), after.splitlines(keepends=True)
        starts = list(accumulate(map(len, ours), initial=base))
        numbers = {line: number for number, line in enumerate([*ours, *theirs])}
        first = start = 0
        for same in Levenshtein.editops(
            *[[numbers[line] for line in side] for side in (ours, theirs)]
        ).as_matching_blocks():
            if (first, start) != (same.a, same.b):
                edits.append(Edit(starts[first], starts[same.a], "".join(theirs[start : same.b])))
            first, start = same.a + same.size, same.b + same.size
    return edits


def _file_name(path: str) -> str:
    """As git writes it. `patch` ends a name at its first space, unless a tab follows or it is quoted."""
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda found: f"\\{ord(found[0]):03o}", path)
    return f'"{escaped}"' if escaped != path or path != path.strip() else path + "\t" * (" " in path)


def unified_diff(old: Module, new: Module, context: int = 3) -> Iterator[str]:
    hunks: list[list[tuple[int, int, str]]] = []
    for start, end, text in line_edits(old, new):
        first, column = old.position(start)
        last, last_column = old.position(end)
        if last_column or (text and not text.endswith(("\n", "\r"))) or (column and start == end):
            last += 1
        change = (first, last, old.slice(start - column, start) + text + old.slice(end, old.line_start(last)))
        if hunks and first < hunks[-1][-1][1]:
            # Two changes on one line: the second starts from the end of the first.
            first, _, earlier = hunks[-1].pop()
            tail = old.line_start(old.position(start)[0] + 1) - start
            hunks[-1].append((first, last, earlier[: len(earlier) - tail] + change[2][column:]))
        elif hunks and first - hunks[-1][-1][1] <= 2 * context:
            hunks[-1].append(change)
        else:
            hunks.append([change])

    def marked(mark: str, text: str) -> list[str]:
        *lines, unended = text.split("\n")
        return [f"{mark}{line}\n" for line in lines] + [f"{mark}{unended}\n\\ No newline at end of file\n"] * bool(
            unended
        )

    def lines(first: int, last: int) -> str:
        return old.slice(old.line_start(first), old.line_start(last))

    yield from (f"{mark} {_file_name(old.path)}\n" for mark in ("---", "+++")) if hunks else ()
    shift = 0
    for hunk in hunks:
        done = begin = max(hunk[0][0] - context, 0)
        body = []
        for first, last, text in hunk:
            body += marked(" ", lines(done, first)) + marked("-", lines(first, last)) + marked("+", text)
            done = last
        body += marked(" ", lines(done, done + context))
        removed, added = (sum(line[0] != mark for line in body) for mark in "+-")
        yield f"@@ -{begin + 1},{removed} +{begin + 1 + shift},{added} @@\n"
        yield from body
        shift += added - removed
