"""What the functions that make a libffi closure do with addresses."""

from irlens.closures.recorder import Recorder, Words
from irlens.closures.summary import Term
from irlens.ffi.api import THUNK


def allocate_closure(to: Recorder, code_out: Term) -> Words:
    """One object stands for both the writable closure and its code, which are often the same address."""
    made = to.new_object(THUNK)
    to.filled.add(code_out[0])
    to.store(code_out, made)
    return (made,)


def new_llgo_closure(to: Recorder) -> Words:
    """LLGo keeps the two in a record, the code second."""
    record = to.new_object("heap", 2 * to.word)
    to.store(record, allocate_closure(to, (record[0], to.word, 0))[0])
    return (record,)
