"""Analysis of LLVM IR and its closures. This package knows nothing of LSP."""
