"""The largest input that irlens takes. docs/configuration.md states them for users."""

MAX_MODULE_BYTES = 512 * 2**20
MAX_NESTING = 128
LLVM_SECONDS, LLVM_SECONDS_PER_MEGABYTE = 10, 2


class InputError(Exception):
    """Input that cannot be read. The message names the file and the cause."""
