"""What well-known functions do with addresses, so that flow need not give up at a call to one."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.recorder import DATA, Recorder, Words, moved
from irlens.closures.summary import Call, Term
from irlens.ffi.models import allocate_closure, new_llgo_closure
from irlens.syntax.types import PTR, Parameter, make_signature

ROUTINE = make_signature(Parameter(PTR), (Parameter(PTR),), 1, False, "ccc")


class Arguments(NamedTuple):
    """A call's words, the same with or without C ABI lowering. `numbers` has the constant ones."""

    words: list[Term]
    numbers: list[int | None]

    def word(self, position: int) -> Term:
        return self.words[position] if position < len(self.words) else DATA

    def number(self, position: int) -> int | None:
        return self.numbers[position] if position < len(self.numbers) else None


Model = Callable[[Recorder, Arguments], Words]


def inert(to: Recorder, given: Arguments) -> Words:
    return ()


def _filled(to: Recorder, given: Arguments) -> Words:
    to.filled.add(given.word(0)[0])
    to.zeroed.add(given.word(0)[0])
    return (given.word(0),)


def _first(to: Recorder, given: Arguments) -> Words:
    return (given.word(0),)


def _computed(to: Recorder, given: Arguments) -> Words:
    return (to.merge(*[moved(word, 0, 1) for word in given.words]),) * 2


def _allocated(to: Recorder, given: Arguments) -> Words:
    to.allocations += 1
    return (to.new_object("heap", given.number(0)),)


def _zeroed(to: Recorder, given: Arguments) -> Words:
    return _filled(to, Arguments([*_allocated(to, given)], []))


def _swift_object(to: Recorder, given: Arguments) -> Words:
    made = _zeroed(to, Arguments([], given.numbers[1:]))
    to.store(made[0], given.word(0))
    return made


def _buffer(to: Recorder, given: Arguments) -> Words:
    return _filled(to, Arguments([to.new_object("heap")], []))


def _reallocated(to: Recorder, given: Arguments) -> Words:
    return (to.merge(given.word(0), to.new_object("heap")),)


def _copied(to: Recorder, given: Arguments) -> Words:
    to.copy_memory(given.word(0), given.word(1), given.number(2))
    return (given.word(0),)


def _typed_copy(to: Recorder, given: Arguments) -> Words:
    to.copy_memory(given.word(1), given.word(2), None)
    return ()


def _receiver(to: Recorder, given: Arguments) -> Words:
    return (to.merge(given.word(1)),)


def _dynamic_type(to: Recorder, given: Arguments) -> Words:
    return (to.load(given.word(0), llgo.ITAB_TYPE_WORD * to.word),)


def _itab(to: Recorder, given: Arguments) -> Words:
    to.itabs.append((to.fresh(), to.node(given.word(0)), to.node(given.word(1))))
    return ((to.itabs[-1][0], 0, 0),)


def _started(routine: int) -> Model:
    def model(to: Recorder, given: Arguments) -> Words:
        code, record = to.node(given.word(routine)), to.node(given.word(routine + 1))
        to.calls.append(Call(to.fresh(), "", ROUTINE, (record,), (), code=code, form="go"))
        return ()

    return model


# A map is two words here: the address of all its keys, and the address of all its values.
def _map(to: Recorder, given: Arguments) -> Words:
    made = to.new_object("heap")
    to.store(made, to.new_object("heap"))
    to.store(made, to.new_object("heap"), to.word)
    return (made,)


def _map_value(to: Recorder, given: Arguments) -> Words:
    return (to.load(given.word(1), to.word),)


def _map_slot(to: Recorder, given: Arguments) -> Words:
    to.copy_memory(to.load(given.word(1)), given.word(2), None)
    return _map_value(to, given)


def _map_iterator(to: Recorder, given: Arguments) -> Words:
    return (given.word(1),)


def _map_entry(to: Recorder, given: Arguments) -> Words:
    return to.load(given.word(0)), to.load(given.word(0), to.word)


# A channel is one element here.
def _sent(to: Recorder, given: Arguments) -> Words:
    to.copy_memory(given.word(0), given.word(1), given.number(2))
    return ()


def _received(to: Recorder, given: Arguments) -> Words:
    to.copy_memory(given.word(1), given.word(0), given.number(2))
    return ()


def _selected(to: Recorder, given: Arguments) -> Words:
    # A case is {channel, buffer, i32 size, i1 send}.
    case = 2 * to.word + 8
    channel, buffer = to.load(given.word(0), 0, case), to.load(given.word(0), to.word, case)
    to.copy_memory(channel, buffer, None)
    to.copy_memory(buffer, channel, None)
    return ()


def _resliced(to: Recorder, given: Arguments) -> Words:
    return (moved(given.word(0), 0, given.number(1) or 1),)


def _slice_copied(to: Recorder, given: Arguments) -> Words:
    to.copy_memory(given.word(0), given.word(3), given.number(5), given.number(5) or 0)
    return ()


def _appended(to: Recorder, given: Arguments) -> Words:
    grown = _reallocated(to, given)
    _slice_copied(to, Arguments([*grown, *given.words[1:]], given.numbers))
    return grown


def _table(rows: dict[str, Model]) -> dict[str, Model]:
    return {name: model for names, model in rows.items() for name in names.split()}


_RUNTIME = _table(
    {
        f"{llgo.ALLOCATOR} AllocRoot": _allocated,
        llgo.ZEROING_ALLOCATOR: _zeroed,
        llgo.CHECKED_POINTER: _first,
        llgo.RECEIVER_OF: _receiver,
        "IfaceType": _dynamic_type,
        "NewItab": _itab,
        "NewProc": _started(0),
        "CreateThread": _started(2),
        "MakeSlice NewChan": _buffer,
        "MakeMap": _map,
        "MapAccess1 MapAccess2": _map_value,
        "MapAssign": _map_slot,
        "NewMapIter": _map_iterator,
        "MapIterNext": _map_entry,
        "ChanSend ChanTrySend": _sent,
        "ChanRecv ChanTryRecv": _received,
        "Select TrySelect": _selected,
        "NewSlice2 NewSlice3 NewSlice3Bounds": _resliced,
        "SliceCopy": _slice_copied,
        "SliceAppend": _appended,
        "Typedmemmove": _typed_copy,
    }
)
_C = _table(
    {
        "malloc _Znwm _Znam _Znwj _Znaj GC_malloc _d_allocmemory": _allocated,
        "runtime.alloc __crystal_malloc __crystal_malloc64": _zeroed,
        "swift_allocObject": _swift_object,
        "calloc aligned_alloc": _buffer,
        "realloc": _reallocated,
        "memcpy memmove": _copied,
        "memset": _filled,
        "ffi_closure_alloc": lambda to, given: allocate_closure(to, given.word(1)),
        llgo.FFI_CLOSURE_ALLOCATOR: lambda to, given: allocate_closure(to, given.word(0)),
        "free _ZdlPv _ZdaPv _ZdlPvm _ZdlPvj strlen strcmp memcmp puts printf": inert,
        "setjmp _setjmp sigsetjmp __sigsetjmp": inert,
    }
)
_INTRINSICS: dict[str, Model] = {
    r"mem(cpy|move)\.": _copied,
    r"memset\.": _filled,
    r"(threadlocal\.address|expect|ssa\.copy|(launder|strip)\.invariant|ptr\.annotation|ptrauth\.)": _first,
    r"(lifetime|dbg|invariant|experimental\.noalias)\.|assume|stack(save|restore)|prefetch|objectsize|va_end": inert,
    r"[su](min|max|add|sub|mul)\.|ptrmask|abs\.|fsh[lr]|bswap": _computed,
}


@lru_cache(maxsize=65536)
def model_of(name: str) -> Model | None:
    if name.startswith("llvm."):
        return next((model for pattern, model in _INTRINSICS.items() if re.match(pattern, name[5:])), None)
    if within := llgo.runtime_name(name):
        return inert if llgo.INERT_RUNTIME(within) else _RUNTIME.get(within)
    if llgo.ffi_name(name) == llgo.FFI_NEW_CLOSURE:
        return lambda to, given: new_llgo_closure(to)
    return _C.get(name)
