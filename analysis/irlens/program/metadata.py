"""Reads one metadata node when it is asked for. Most of a module with debug info is never read."""

import re
from typing import NamedTuple

from irlens.syntax.lexer import COMMENT, COMMENT_SIGILS, GAP, unescape
from irlens.syntax.module import Module
from irlens.syntax.outline import Item

_OPENING = re.compile(rf"(?:![-\w$.\\]+{GAP}={GAP})?(?:distinct{GAP})?!(\w*){GAP}[({{]", re.ASCII).match
_PIECE = re.compile(rf'"[^"\r\n]*"?|{COMMENT}|[^\s"(){{}},;/:]+:?|[(){{}},]')


class Node(NamedTuple):
    """`kind` is as in `DILocation`, or '' for a tuple. `fields` holds each labelled value as it is written."""

    kind: str
    fields: dict[str, str]

    def text(self, field: str) -> str:
        written = self.fields.get(field, "")
        return unescape(written.strip('"')).decode(errors="surrogateescape") if written.startswith('"') else ""

    def number(self, field: str) -> int:
        written = self.fields.get(field, "")
        return int(written) if written.isascii() and written.isdigit() and len(written) < 19 else 0


NO_NODE = Node("", {})


def _parse(text: str) -> Node:
    opening = _OPENING(text)
    if not opening or not opening[1]:
        return NO_NODE
    fields: dict[str, str] = {}
    label, depth = "", 1
    for piece in _PIECE.findall(text, opening.end()):
        depth += (piece in "({") - (piece in ")}")
        if not depth:
            break
        if piece[0] in COMMENT_SIGILS:
            continue
        if depth == 1 and piece == ",":
            label = ""
        elif label:
            fields[label] += piece
        else:
            label = piece.removesuffix(":")
            fields[label] = ""
    return Node(opening[1], fields)


def node_of(item: Item) -> Node:
    if Node not in item.memo:
        item.memo[Node] = _parse(item.text)
    node: Node = item.memo[Node]
    return node


def read_node(module: Module, written: str) -> Node:
    """The node that `!12`, or a node written in place, stands for. NO_NODE where there is none."""
    item = module.find("!", written[1:]) if written.startswith("!") else None
    return node_of(item) if item else _parse(written)


def named_nodes(module: Module, item: Item) -> list[Item]:
    """The other nodes that a node names, in order and once each."""
    named = dict.fromkeys(module.find("!", piece[1:]) for piece in _PIECE.findall(item.text) if piece[0] == "!")
    return [other for other in named if other and other is not item]


def follow(module: Module, node: Node, field: str) -> Node:
    return read_node(module, node.fields.get(field, ""))
