"""Builds the server from its features, and runs it over stdio."""

import asyncio
import gc
import sys

from irlens_server.features import (
    boundaries,
    closures,
    code_actions,
    diagnostic_requests,
    editing,
    hover,
    inlay_hints,
    lifecycle,
    navigation,
    sync,
)
from irlens_server.protocol import Protocol
from irlens_server.server import Server
from irlens_server.stdio import listen

FEATURES = (
    lifecycle,
    sync,
    hover,
    inlay_hints,
    code_actions,
    diagnostic_requests,
    closures,
    boundaries,
    navigation,
    editing,
)


def serve() -> None:
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    # A request must not wait long for a background thread, nor for a collection of a million live objects.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    assert isinstance(server.protocol, Protocol)
    server.protocol.warm_up()
    asyncio.run(listen(server.protocol))
