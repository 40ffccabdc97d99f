"""Proves that a stub does nothing but call its function with the same arguments.

After C ABI lowering a stub copies aggregates through memory, so the proof follows each byte.
"""

from irlens.closures import llgo
from irlens.closures.summary import Facts, Summary
from irlens.program.layout import Layout
from irlens.syntax import lexer
from irlens.syntax.code import Code, Statement
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Value

# Where each byte of a value came from: a parameter's position, -1 for the result or less for memory, and an offset.
Bytes = list[tuple[int, int] | None]
_LARGEST_COPY = 1 << 16


class _NotForwarding(Exception):
    pass


class _Copies:
    def __init__(self, code: Code, layout: Layout) -> None:
        self.layout = layout
        self.values: dict[str, Bytes] = {}
        self.pointers: dict[str, tuple[Bytes, int]] = {}
        self.given: list[Bytes] = []
        self.output: Bytes | None = None
        self.called = False
        self.parameters = code.parameters
        self.borrowed: list[Bytes] = []
        signature = code.header.shape.signature
        for position, (name, parameter) in enumerate(zip(code.parameters, signature.parameters)):
            held = self._labelled(position, layout.size(parameter.pointee or parameter.type))
            if "sret" in parameter.attributes:
                self.output = [None] * len(held)
                self.pointers[name] = self.output, 0
            elif position != signature.env_index:
                self.given.append(held)
                if parameter.pointee:
                    self.pointers[name] = list(held), 0
                else:
                    self.values[name] = held
        self.result = self._labelled(-1, len(self.output or ()) or layout.size(signature.result.type))

    def _labelled(self, source: int, size: int) -> Bytes:
        if size > _LARGEST_COPY:
            raise _NotForwarding
        return [(source, offset) for offset in range(size)]

    def _read(self, one: Statement, address: Value, size: int) -> Bytes:
        name = one.local_name(address)
        if name not in self.pointers and name in self.parameters:
            # AArch64 passes a large aggregate as a plain pointer, and the stub copies it onto itself.
            self.pointers[name] = self._labelled(-2 - len(self.borrowed), size), 0
            self.borrowed.append(self.pointers[name][0])
        memory, at = self.pointers[name]
        return (memory[at : at + size] + [None] * size)[:size]

    def _write(self, one: Statement, address: Value, held: Bytes) -> None:
        memory, at = self.pointers[one.local_name(address)]
        _require(not self.called or all(memory is not other for other in self.borrowed))
        memory[at : at + len(held)] = held

    def _value(self, one: Statement, value: Value) -> Bytes:
        if value.pointee:
            return self._read(one, value, self.layout.size(value.pointee))
        return self.values[one.local_name(value)] if self.layout.size(value.type) else []

    def step(self, one: Statement) -> None:
        shape, operands, layout = one.shape, one.shape.operands, self.layout
        if shape.opcode == "alloca":
            self.pointers[one.result] = [None] * len(self._labelled(0, layout.size(shape.source))), 0
        elif shape.opcode == "getelementptr":
            memory, at = self.pointers[one.operand(0)]
            self.pointers[one.result] = memory, at + layout.displacement(shape.source, operands[1:])[0]
        elif shape.opcode == "load":
            self.values[one.result] = self._read(one, operands[0], layout.size(shape.type))
        elif shape.opcode == "store":
            self._write(one, operands[1], self._value(one, operands[0]))
        elif shape.opcode == "ret":
            returned = self._value(one, operands[0]) if operands else []
            _require(all(held == self._labelled(-2 - at, len(held)) for at, held in enumerate(self.borrowed)))
            _require(self.called and _same(self.output or returned, self.result))
        elif one.callee.startswith(("llvm.memcpy.", "llvm.memmove.")):
            self._write(one, operands[0], self._read(one, operands[1], min(operands[2].number or 0, _LARGEST_COPY)))
        elif not one.callee.startswith(("llvm.dbg.", "llvm.lifetime.")):
            self._call(one)

    def _call(self, one: Statement) -> None:
        _require(one.opcode == "call" and not self.called)
        passed = [self._value(one, value) for value in one.shape.operands if "sret" not in value.attributes]
        _require(len(passed) == len(self.given) and all(map(_same, passed, self.given)))
        self.called, self.values[one.result] = True, self.result
        if self.output is not None:
            self._write(one, one.shape.operands[0], self.result)


def _same(held: Bytes, wanted: Bytes) -> bool:
    """Padding is not copied, and keeps whatever it held."""
    return held == wanted or (any(held) and all(byte in (None, other) for byte, other in zip(held, wanted)))


def _require(condition: bool) -> None:
    if not condition:
        raise _NotForwarding


def _forwarding_call(code: Code, layout: Layout) -> Statement | None:
    header, target = code.header.shape, llgo.stubbed(code.header.result)
    call = next((one for one in code.instructions if one.callee == target), None)
    if not call or len(code.blocks) != 1 or not header.signature.could_take_env:
        return None
    if call.shape.signature is not header.signature.without_env() or code.instructions[-1].opcode != "ret":
        return None
    return call if _only_copies(code, layout) else None


def forwarding_summary(stub: Item, layout: Layout) -> Summary | None:
    """A stub's summary, if the function that it is named after can take its place."""
    target, (skeleton, names) = llgo.stubbed(stub.name), lexer.split(stub.text)
    # Most stubs differ from another only in their own two names.
    marks = {stub.name: 0, target: 1}
    key = (forwarding_summary, skeleton, *map(marks.get, names, names))
    if key not in layout.memo:
        call = _forwarding_call(code := Code(stub.text), layout)
        layout.memo[key] = call and (code.header.shape.signature, call.shape.signature, len(code.instructions))
    if not layout.memo[key]:
        return None
    own, called, instructions = layout.memo[key]
    return Summary(Facts(own, False, ((target, called),), True), (-1,), instructions)


def forwards_raw_pointer(code: Code, layout: Layout) -> bool:
    """Whether a stub only calls the pointer that its env holds."""
    signature = code.header.shape.signature
    if len(code.blocks) != 1 or not signature.could_take_env:
        return False
    env = code.parameters[signature.env_index]
    reads = [one for one in code.instructions if one.opcode == "load" and one.operand(0) == env]
    calls = [one for one in code.instructions if one.shape.callee and not one.callee]
    if len(reads) != 1 or len(calls) != 1 or calls[0].shape.signature is not signature.without_env():
        return False
    assert calls[0].shape.callee
    return calls[0].local_name(calls[0].shape.callee) == reads[0].result and _only_copies(code, layout, reads[0])


def _only_copies(code: Code, layout: Layout, skipped: Statement | None = None) -> bool:
    try:
        copies = _Copies(code, layout)
        for one in code.instructions:
            if one is not skipped:
                copies.step(one)
    except (_NotForwarding, KeyError, IndexError):
        return False
    return True
