"""The modules in which a name means the same thing."""

from irlens.program.names import Name
from irlens.syntax.keywords import LOCAL_LINKAGES
from irlens.syntax.lexer import is_numbered
from irlens.syntax.module import Module
from irlens_server.server import Server


def _is_private(module: Module, name: Name) -> bool:
    if name.function or name.sigil not in "@%$" or is_numbered(name.name):
        return True
    item = module.find(name.sigil, name.name)
    return bool(item and item.linkage in LOCAL_LINKAGES)


async def modules_sharing(server: Server, module: Module, name: Name) -> list[Module]:
    """`module` first. It waits for the rest of the program only for a name that can cross modules."""
    if _is_private(module, name):
        return [module]
    others = [one for one in (await server.program(module)).modules if one is not module]
    return [module, *[one for one in others if one.find(name.sigil, name.name) and not _is_private(one, name)]]
