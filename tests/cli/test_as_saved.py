"""Every command gives a module as people save it the result of a clean one."""

import json
import random
import re

import pytest

from support.running import PROGRAMS
from support.samples import printed_by_llvm, rewrapped
from support.tools import irlens

CLEAN = (PROGRAMS / "deferred/stub/x86_64.ll").read_text().replace("(*lock)", "(*clé)")
WAYS = {
    "BOM and CRLF": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "tabs": lambda text: text.replace("\n  ", "\n\t").replace(", ", ",\t").encode(),
    "any gaps and comments": lambda text: rewrapped(text, random.Random(1)).encode(),
    "Latin-1 comment": lambda text: b"; caf\xe9\n" + text.encode().replace(b"{\n", b"{ ; \xff\n"),
    "function commented out": lambda text: f"/*\n{text}*/\n{text}".encode(),
}


def results(folder, data):
    folder.mkdir()
    (module := folder / "módulo one.ll").write_bytes(data)
    explained = json.loads(irlens("explain", module, "--format", "json").stdout)["modules"][0]
    graph = irlens("graph", module, "--format", "dot").stdout
    assert irlens("rewrite", module, "--pass", "all", "-o", folder / "out").returncode == 0
    return {
        "entries": [(one["name"], one["kind"]) for one in explained["entries"]],
        "calls": [(one["function"], one["kind"], one["targets"]) for one in explained["calls"]],
        "variables": [(one["function"], one["class"]) for one in explained["variables"]],
        "check": irlens("check", module).stdout,
        "edges": len(re.findall("->", graph)),
        "rewritten": printed_by_llvm((folder / "out" / module.name).read_text("utf-8-sig", errors="replace")),
    }


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return results(tmp_path_factory.mktemp("saved") / "clean", CLEAN.encode())


@pytest.mark.parametrize("way", WAYS)
def test_the_result_is_that_of_the_clean_module(tmp_path, expected, way):
    assert all(expected.values())
    assert results(tmp_path / "my files", WAYS[way](CLEAN)) == expected
