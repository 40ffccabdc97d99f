"""Completion, renaming and formatting, as plain text edits."""
