"""Passes. Each returns edits to the text."""
