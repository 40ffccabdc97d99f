"""The formats of `irlens graph` that other programs read."""

import json

import networkx as nx
import pytest

from graph.samples import MARKUP, MARKUP_NAMES, program
from support.tools import irlens

READERS = {"json": lambda text: nx.node_link_graph(json.loads(text), edges="edges"), "graphml": nx.parse_graphml}


def read(format, *arguments):
    return READERS[format](irlens("graph", *arguments, "--format", format, check=True).stdout)


@pytest.mark.parametrize("format", READERS)
def test_a_neighbourhood_keeps_its_attributes(format):
    graph = read(format, program("captures"), "--function", "main.adder$1", "--depth", 1)
    assert list(graph.edges(data="kind")) == [("main.main", "main.adder$1", "funcval")]
    assert {"kind": "closure", "env": True, "captures": 1, "line": 21}.items() <= graph.nodes["main.adder$1"].items()


@pytest.mark.parametrize("format", READERS)
def test_names_with_markup_survive(format):
    assert set(read(format, MARKUP).successors("main")) == set(MARKUP_NAMES)


def test_dot_quotes_names():
    printed = irlens("graph", MARKUP, "--format", "dot").stdout
    assert r'"main" -> "\"]; a -> b [label=\\N &amp;amp; $data ${x} <!--" [color=gray45];' in printed
