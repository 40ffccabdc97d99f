"""Wasm table maps: where they put each function, and how stock tools are made to do so."""
