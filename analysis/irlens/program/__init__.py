"""Modules as a program: files, symbols, targets and data layout."""
