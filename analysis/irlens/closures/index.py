"""A module's summaries. Each is kept with its item, so an edit redoes only what it touched."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.initialisers import read_contents
from irlens.closures.summarise import summarise
from irlens.closures.summary import Contents, Facts, Summary
from irlens.program.layout import Layout, layout_of
from irlens.syntax.module import Module
from irlens.syntax.outline import Item

# Called now and then during long work. It raises to abandon the work.
Checkpoint = Callable[[], None]
_NONE = (None, None)


def carry_on() -> None:
    """The checkpoint of work that is never abandoned."""


class Index(NamedTuple):
    layout: Layout
    is_llgo: bool
    functions: dict[str, Summary]
    globals: dict[str, Contents]
    facts: dict[str, Facts]


def digest_of(item: Item, layout: Layout) -> Summary | Contents:
    kept = item.memo.get(Index)
    if kept is None or kept[0] is not layout:
        made = summarise(item, layout) if item.is_function else read_contents(item, layout)
        kept = item.memo[Index] = layout, made
    digest: Summary | Contents = kept[1]
    return digest


def summary_of(item: Item, module: Module) -> Summary:
    summary = digest_of(item, layout_of(module))
    assert isinstance(summary, Summary)
    return summary


def symbols_of(module: Module) -> list[Item]:
    return [module.items[index] for index in module.table("@").values()]


def undigested(module: Module) -> list[Item]:
    layout = layout_of(module)
    return [item for item in symbols_of(module) if item.memo.get(Index, _NONE)[0] is not layout]


def adopt(module: Module, items: Iterable[Item], digests: Iterable[Summary | Contents]) -> None:
    """Takes digests that another process made, or an earlier run."""
    layout = layout_of(module)
    for item, digest in zip(items, digests):
        item.memo[Index] = layout, digest


def _index(module: Module, items: Iterable[Item], checkpoint: Checkpoint) -> Index:
    layout = layout_of(module)
    index = Index(layout, llgo.is_llgo(module), {}, {}, {})
    for item in items:
        if item.memo.get(Index, _NONE)[0] is not layout:
            checkpoint()
            digest_of(item, layout)
        digest = item.memo[Index][1]
        if item.kind == "global":
            index.globals[item.name] = digest
        else:
            index.functions[item.name], index.facts[item.name] = digest, digest.facts
    return index


def index_of(module: Module, checkpoint: Checkpoint = carry_on) -> Index:
    if Index not in module.memo:
        module.memo[Index] = _index(module, symbols_of(module), checkpoint)
    found: Index = module.memo[Index]
    return found


def index_around(module: Module, function: Item) -> Index:
    """Of one function and those whose addresses it takes."""
    named = [module.find("@", name) for _, name in summary_of(function, module).facts.addresses]
    return _index(module, [function, *(item for item in named if item and item.is_function)], carry_on)
