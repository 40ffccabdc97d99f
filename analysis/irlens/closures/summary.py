"""What whole-program analysis needs to know of one function or global, without its text.

A *node* is a number, local to the function, for one word that may hold an address. Node 0 never holds one.
Nodes also serve as positions: `origins` gives each one's instruction, and is kept apart from the facts so that
an edit which only moves instructions leaves the facts equal.
"""

from typing import NamedTuple

from irlens.syntax.types import Signature, Type

# A node, plus an offset, plus an unknown multiple of a stride.
Term = tuple[int, int, int]
# The node that is written or read, and the Term that says where, or from what.
Move = tuple[int, int, int, int]

# An itab's methods are kept this far from their real offsets, where only the load of an interface call looks.
# Flow merges the data of unrelated interfaces, and would otherwise spread methods as if they were data.
METHOD_SLOTS = 1 << 48


class Call(NamedTuple):
    """A call that may move addresses. `arguments` lists their words in order, less a hidden env.

    An indirect call has a `code` node and a `form`: one of `Unit`'s, or interface, go or plain-edge.
    """

    site: int
    callee: str
    signature: Signature
    arguments: tuple[int, ...]
    results: tuple[int, ...]
    env: int = 0
    code: int = 0
    form: str = ""
    shielded: bool = False
    null_env: bool = False
    # The site of an explicit call's other edge.
    plain_edge: int = 0


class Field(NamedTuple):
    """What a creator stores in an env. `cell` is the size of the new object that it points to, or -1."""

    offset: int
    type: Type
    cell: int


class Pair(NamedTuple):
    """A symbol and a second word, put side by side. It is a funcval if the symbol is used as one.

    `holds` is null, unset, heap or stack (a new object of `size` bytes), global or value. A `loose` pair is
    only two neighbouring stores or arguments.
    """

    site: int
    entry: str
    env: int
    holds: str
    loose: bool = False
    size: int = -1
    fields: tuple[Field, ...] = ()
    # Whether `fields` is all that the env holds: it starts out unset, and is not handed to anything to fill.
    private: bool = False
    code_first: bool = True


class Facts(NamedTuple):
    signature: Signature
    # Whether its header cannot be read, so that its signature means nothing.
    malformed: bool = False
    # Every direct call, once for each way in which its callee is called.
    direct: tuple[tuple[str, Signature], ...] = ()
    # Whether it is a stub that only forwards. Nothing below is then recorded.
    forwards: bool = False
    nodes: int = 1
    parameters: tuple[int, ...] = ()
    env: int = 0
    results: tuple[int, ...] = ()
    addresses: tuple[tuple[int, str], ...] = ()
    # The node, the kind (heap, stack, method or unset) and the size, which is -1 if it is not known.
    objects: tuple[tuple[int, str, int], ...] = ()
    copies: tuple[Move, ...] = ()
    loads: tuple[Move, ...] = ()
    stores: tuple[Move, ...] = ()
    # The result, the interface and the type of each itab made.
    itabs: tuple[tuple[int, int, int], ...] = ()
    # Nodes that go to, and that come from, code whose effects are not known.
    escapes: tuple[int, ...] = ()
    unknowns: tuple[int, ...] = ()
    calls: tuple[Call, ...] = ()
    pairs: tuple[Pair, ...] = ()
    # Pairs that only checks heed: those with the symbol second, and a symbol passed just before a null.
    possible_pairs: tuple[Pair, ...] = ()
    # Two-word objects that start out unset, and of which this function does not write both words.
    half_filled: tuple[int, ...] = ()
    # Sites of `tail` calls that are given an address in this frame.
    tail_calls: tuple[int, ...] = ()
    # Nodes that are read from a defer record.
    pops: tuple[int, ...] = ()
    # Whether it has code that any optimiser would fold, and whether it has marks that only one leaves.
    unfolded: bool = False
    optimised: bool = False
    # Whether it has a statement that the parser could not read.
    unread: bool = False
    # How many calls of an allocator it has.
    allocations: int = 0


class Summary(NamedTuple):
    facts: Facts
    # For each node, the index of its instruction, or -1 for the header.
    origins: tuple[int, ...] = (-1,)
    instructions: int = 0


class Contents(NamedTuple):
    """The addresses in a global's initialiser."""

    # The offset of each, the symbol, and the offset within that symbol.
    pointers: tuple[tuple[int, str, int], ...]
    # Each pair of pointers that starts with a symbol, and whether its second word is null.
    pairs: tuple[tuple[str, bool], ...]
    # Whether it is defined here, and never changes.
    constant: bool
    alias: bool
    # Whether it is an ifunc, whose address is chosen at load time.
    resolved: bool = False
