"""What a target triple says about how an env travels."""

import re
from typing import NamedTuple

TRANSPORTS = ("nest", "swiftself", "explicit")

_ARCHITECTURES = {
    "x86_64": r"x86_64h?|amd64",
    "x86": r"i[3-9]86|x86|386",
    "aarch64": r"aarch64.*|arm64.*",
    "arm": r"(arm|thumb).*",
    "riscv": r"riscv(32|64)",
    "wasm": r"wasm(32|64)",
}
# The register that LLVM gives each hidden attribute under the C convention.
_REGISTERS = {
    "nest": {"x86_64": "R10", "x86": "ECX", "aarch64": "X18", "arm": "R12", "riscv": "t2"},
    "swiftself": {"x86_64": "R13", "aarch64": "X20", "arm": "R10"},
}


class Target(NamedTuple):
    """`architecture` is x86_64, x86, aarch64, arm, riscv or wasm, or else the triple's first part."""

    triple: str
    architecture: str

    @classmethod
    def of(cls, triple: str) -> "Target":
        first = triple.lower().partition("-")[0]
        return cls(triple, next((a for a, pattern in _ARCHITECTURES.items() if re.fullmatch(pattern, first)), first))

    def _names(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.triple.lower()))

    @property
    def is_apple(self) -> bool:
        return self._names("apple|darwin|macos|-ios")

    @property
    def is_windows(self) -> bool:
        return self._names("windows|win32|mingw|cygwin")

    @property
    def reserves_x18(self) -> bool:
        return self.architecture == "aarch64" and (
            self.is_apple or self.is_windows or self._names("android|fuchsia|ohos")
        )

    @property
    def transport(self) -> str:
        """The transport that a rewrite chooses for this target, or '' with no triple."""
        if not self.triple:
            return ""
        if self.is_windows:
            return "explicit"
        if self.architecture == "arm" or self.reserves_x18:
            return "swiftself"
        return "nest" if self.architecture in _REGISTERS["nest"] else "explicit"

    def register(self, transport: str) -> str:
        """The register that holds a hidden env, or ''."""
        return _REGISTERS.get(transport, {}).get(self.architecture, "")

    def objection(self, transport: str) -> str:
        """Why a transport cannot carry an env here under the C convention, or '' if it can or none is known."""
        if transport == "explicit" or self.architecture not in _ARCHITECTURES:
            return ""
        if not self.register(transport):
            return f"`{transport}` has no register on {self.architecture}, so the env shifts the other arguments"
        if transport == "nest" and self.reserves_x18:
            return "`nest` uses X18, which this platform reserves and may overwrite at any time"
        if transport == "nest" and self.architecture == "arm":
            return "`nest` uses R12, which a linker's veneer may overwrite between the caller and the entry"
        return ""


def same_target(left: str, right: str) -> bool:
    """Whether two triples can link: front ends spell the vendor and the versions differently."""

    def essence(triple: str) -> tuple[object, ...]:
        target = Target.of(triple)
        wide = "64" in triple.partition("-")[0]
        return target.architecture, wide, target.is_apple, target.is_windows, "android" in triple

    return essence(left) == essence(right)
