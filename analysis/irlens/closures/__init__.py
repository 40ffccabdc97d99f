"""Entries, call records, captures, flow and the call graph."""
