"""Packs the data, the scripts and the layout library into one HTML file."""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from irlens.closures.analysis import Analysis
from irlens.program.program import Symbol
from irlens_server.graph_page.contents import functions_of

_ASSETS = files("irlens_server.graph_page") / "assets"


def _import_map() -> str:
    scripts = {one.name.removesuffix(".js"): one.read_bytes() for one in _ASSETS.iterdir() if one.name.endswith(".js")}
    scripts["dagre"] = Path(str(distribution("netron").locate_file("netron/dagre.js"))).read_bytes()
    urls = {name: "data:text/javascript;base64," + b64encode(scripts[name]).decode() for name in sorted(scripts)}
    return json.dumps({"imports": urls})


def page(
    analyses: Sequence[Analysis], centres: Sequence[tuple[Analysis, Symbol]], depth: int = 2, mode: str = "calls"
) -> str:
    """It holds every function, and opens on `centres` in the mode `calls` or `flow`."""
    functions: dict[tuple[Analysis, Symbol], dict[str, Any]] = {}
    for analysis in analyses:
        functions |= {(analysis, symbol): one for symbol, one in functions_of(analysis, len(functions)).items()}
    chosen = [number for number, key in enumerate(functions) if key in centres]
    data = json.dumps({"functions": list(functions.values()), "centres": chosen, "depth": depth, "mode": mode})
    # Base64 leaves nothing of the user's text that HTML could take for markup.
    packed = b64encode(gzip.compress(data.encode(), compresslevel=4, mtime=0))
    return Template((_ASSETS / "page.html").read_text("utf-8")).substitute(
        nonce=sha256(packed).hexdigest(),
        style=(_ASSETS / "page.css").read_text("utf-8"),
        imports=_import_map(),
        data=packed.decode(),
    )
