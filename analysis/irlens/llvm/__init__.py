"""LLVM itself, kept in a worker process because it may abort."""
