"""Mends what pygls leaves undone: its document store is slow, and some requests get no reply."""

import json
import logging
from collections.abc import Generator
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
)
from pygls.protocol import LanguageServerProtocol, lsp_method

# A request that is refused or superseded is an answer, and needs no traceback in the editor's log.
logging.getLogger("pygls.protocol.json_rpc").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
)


class Protocol(LanguageServerProtocol):
    was_shut_down = property(lambda self: self._shutdown)

    def warm_up(self) -> None:
        """Converters are compiled on first use, which would otherwise be paid when the first file opens."""
        for method in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DEFINITION):
            self._converter.get_structure_hook(self.get_message_type(method))
        self._converter.unstructure(lsp.Location("", lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))))

    def _to_feature(self, method: str, params: object) -> Generator[Any, Any, None]:
        yield self.fm.features[method], (params,), None

    @lsp_method(lsp.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: object) -> Generator[Any, Any, None]:
        yield from self._to_feature(lsp.TEXT_DOCUMENT_DID_OPEN, params)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: object) -> Generator[Any, Any, None]:
        yield from self._to_feature(lsp.TEXT_DOCUMENT_DID_CHANGE, params)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: object) -> Generator[Any, Any, None]:
        yield from self._to_feature(lsp.TEXT_DOCUMENT_DID_CLOSE, params)

    def _admitted(self, data: dict[str, Any]) -> Any:
        """A request or a notification as a typed message. Raises what is wrong with it."""
        method = data["method"]
        if self._shutdown and method != lsp.EXIT:
            raise JsonRpcInvalidRequest("the server has been shut down")
        if self._workspace is None and method not in (lsp.INITIALIZE, lsp.EXIT):
            raise JsonRpcException("the server has not been initialised", lsp.ErrorCodes.ServerNotInitialized)
        if method != lsp.CANCEL_REQUEST:
            self._get_handler(method)
        try:
            message = self.structure_message(data)
        except JsonRpcException as error:
            raise JsonRpcInvalidParams(f"malformed parameters for {method}") from error
        if "id" in data and not hasattr(message, "id"):
            raise JsonRpcInvalidRequest(f"{method} is a notification")
        return message

    def receive(self, body: bytes) -> None:
        """Handles one message, or says what is wrong with it. A notification is never answered."""
        try:
            data = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError) as error:
            self._refuse(None, JsonRpcParseError(f"not JSON: {error}"))
            return
        match data:
            case {"jsonrpc": "2.0", "method": str()}:
                try:
                    self.handle_message(self._admitted(data))
                except JsonRpcException as error:
                    if "id" in data:
                        self._refuse(data["id"], error)
            case {"result": _} | {"error": _}:
                self.handle_message(self.structure_message(data))
            case _:
                request_id = data.get("id") if isinstance(data, dict) else None
                self._refuse(request_id, JsonRpcInvalidRequest("not a JSON-RPC 2.0 request"))

    def _refuse(self, request_id: object, error: JsonRpcException) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "error": error.to_response_error()})
