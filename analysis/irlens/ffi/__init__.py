"""The boundary with libffi."""
