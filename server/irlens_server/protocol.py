"""Mends what pygls leaves undone: its document store is slow, and some requests get no reply."""

import logging
from collections.abc import Generator
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcInvalidRequest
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

    def structure_message(self, data: dict[str, Any]) -> Any:
        is_request = "jsonrpc" in data and "id" in data and "method" in data
        if is_request and self._shutdown:
            self._refuse(data["id"], JsonRpcInvalidRequest("the server has been shut down"))
        try:
            return super().structure_message(data)  # type: ignore[no-untyped-call,unused-ignore]
        except JsonRpcException:
            if is_request and not self._shutdown:
                self._refuse(data["id"], JsonRpcInvalidParams(f"malformed parameters for {data['method']}"))
            raise

    def _refuse(self, request_id: Any, error: JsonRpcException) -> None:
        self._send_response(request_id, error=error.to_response_error())
