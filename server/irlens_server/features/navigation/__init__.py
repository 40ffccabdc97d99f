"""Finding and reading, for any front end's IR."""

from irlens_server.features.navigation import (
    definition,
    folding,
    hints,
    keyword_hover,
    name_hover,
    references,
    selection,
    semantic_tokens,
    source,
    symbols,
    workspace_symbols,
)
from irlens_server.server import Server

FEATURES = (
    definition,
    references,
    symbols,
    workspace_symbols,
    folding,
    selection,
    name_hover,
    keyword_hover,
    source,
    hints,
    semantic_tokens,
)


def register(server: Server) -> None:
    for feature in FEATURES:
        feature.register(server)
