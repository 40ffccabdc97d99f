"""closures"""

from irlens_server.server import Server


def register(server: Server) -> None:
    pass
