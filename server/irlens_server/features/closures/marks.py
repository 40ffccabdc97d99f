"""Where an item has env parameters, stubs and dynamic calls."""

from irlens.closures import llgo
from irlens.closures.idioms import is_indirect
from irlens.closures.index import summary_of
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.syntax.types import HIDDEN_ATTRIBUTES
from irlens_server.server import Server


async def takes_env(server: Server, module: Module, item: Item) -> bool:
    """It waits for flow only where the text alone cannot tell."""
    if not llgo.is_llgo(module) and not any(attribute in item.text for attribute in HIDDEN_ATTRIBUTES):
        return False
    if module.is_duplicate(item):
        return False
    signature = summary_of(item, module).facts.signature
    if signature.hidden or not signature.could_take_env:
        return bool(signature.hidden)
    if llgo.is_stub(item.name) or not llgo.is_llgo(module):
        return llgo.is_stub(item.name)
    analysis = await server.scheduler.recent_analysis(module)
    entry = analysis.entry(analysis.program.number_of(module), item.name)
    return bool(entry and entry.takes_env)


async def closure_marks(server: Server, module: Module, item: Item) -> list[tuple[int, str]]:
    """The offset of each name that is an `env`, a `stub` or a `dynamic` callee."""
    marks = []
    if llgo.STUB_PREFIX in item.text:
        marks += [
            (one.start, "stub")
            for one in item.code.mentions
            if one.role.startswith("global") and llgo.is_stub(one.name)
        ]
    if item.is_function and await takes_env(server, module, item):
        env = item.code.parameters[item.code.header.shape.signature.env_index]
        marks += [
            (one.start, "env") for one in item.code.mentions if one.name == env and one.role in ("local", "definition")
        ]
    if item.kind == "define":
        calls = filter(is_indirect, item.code.instructions)
        marks += [(item.code.span(call, call.shape.callee).start, "dynamic") for call in calls]
    return marks
