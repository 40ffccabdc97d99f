"""Builds the server from its features, and runs it over stdio."""

import gc
import os
import sys
from typing import NoReturn

from irlens_server.features import (
    boundaries,
    closures,
    code_actions,
    editing,
    hover,
    inlay_hints,
    lifecycle,
    navigation,
    sync,
)
from irlens_server.protocol import Protocol
from irlens_server.server import Server

FEATURES = (lifecycle, sync, hover, inlay_hints, code_actions, closures, boundaries, navigation, editing)


def serve() -> NoReturn:
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    # A request must not wait long for a background thread, nor for a collection of a million live objects.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    assert isinstance(server.protocol, Protocol)
    server.protocol.warm_up()
    server.start_io()
    # Threads that are still reading or analysing must not keep the process alive.
    os._exit(0 if server.protocol.was_shut_down else 1)
