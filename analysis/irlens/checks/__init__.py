"""Diagnostics. Each file holds its rules, their detection and their fixes."""
