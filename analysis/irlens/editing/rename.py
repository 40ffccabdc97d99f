"""Renames values, labels, globals, types and comdats, or refuses where the result might mean something else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn

from irlens.editing import numbering
from irlens.program.files import is_bitcode
from irlens.program.names import Name, definition_in, occurrences
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.syntax.keywords import LOCAL_LINKAGES
from irlens.syntax.lexer import canonical, is_numbered, spell
from irlens.syntax.module import Edit, Module, Place
from irlens.syntax.outline import Item

# LLVM cuts longer names of values and blocks short.
_LONGEST_LOCAL = 1024
_STEMS = {"parameter": "arg", "block": "bb", "value": "v"}
_NUMBERED_GLOBAL = re.compile(r"@\d").search


def _refuse(place: Place, reason: str, remedy: str) -> NoReturn:
    raise Refusal(Obstacle(place, reason, remedy))


def _in_module(module: Module, item: Item, edits: Sequence[Edit]) -> list[Edit]:
    base = module.starts[module.index_of(item)]
    return [Edit(base + start, base + end, text) for start, end, text in edits]


def _require_understood(module: Module, item: Item) -> None:
    if not item.code.is_complete:
        errors = item.code.errors
        place = Place.of(module, item, errors[0]) if errors else Place.of_name(module, item)
        _refuse(place, f"@{spell(item.name)} has a syntax error", "Correct that first")


def require_unambiguous(module: Module, function: Item, renamed: str = "") -> None:
    """Refuses unless each use of a number, and of the name `renamed`, has exactly one definition."""
    _require_understood(module, function)
    for faulty, fault, remedy in (
        (numbering.repeated_names(function.code), "is defined twice", "Give one of them an unused name or number"),
        (numbering.undefined_names(function.code), "is not defined", "Correct that first"),
    ):
        for name in sorted(faulty):
            if name == renamed or (is_numbered(name) and is_numbered(renamed or "0")):
                *_, last = occurrences(module, Name("%", name, function))
                _refuse(last, f"%{spell(name)} {fault}", remedy)


def _with_local_names(module: Module, function: Item, names: Mapping[str, str]) -> list[Edit]:
    edits = _in_module(module, function, numbering.rename_locals(function, names))
    if not names.keys().isdisjoint(function.code.block_named):
        for item in module.items:
            if item is not function and ("blockaddress" in item.text or item.text.startswith("uselistorder_bb")):
                edits += _in_module(module, item, numbering.rename_addressed_blocks(item.code, function.name, names))
    return edits


def renumber_function(module: Module, function: Item) -> list[Edit]:
    require_unambiguous(module, function)
    return _with_local_names(module, function, numbering.renumbering(function.code))


def name_numbered_values(module: Module, function: Item) -> list[Edit]:
    """`%0`, `%1` and `%2` become `%arg0`, `%entry` and `%v2`, and later blocks `%bb3`."""
    require_unambiguous(module, function)
    code, names = function.code, {}
    taken = {*numbering.owners(code), *numbering.undefined_names(code)}
    for name, local in numbering.owners(code).items():
        if is_numbered(name):
            names[name] = "entry" if local.is_entry else _STEMS[local.kind] + name
            while names[name] in taken:
                names[name] += "_"
    return _with_local_names(module, function, names)


def require_renamable(name: Name, asked_at: Place) -> Place:
    """Where the name is defined."""
    module = asked_at.module
    defined = definition_in(module, name)
    if name.sigil not in "%@$":
        _refuse(asked_at, "metadata and attribute groups cannot be renamed", "Choose a value, label, global or type")
    if defined is None:
        _refuse(asked_at, f"{name.sigil}{spell(name.name)} is not defined", "Define or declare it first")
    if name.sigil == "@" and name.name.startswith("llvm."):
        _refuse(asked_at, "LLVM gives this name its meaning", "Leave it as it is")
    if name.function:
        require_unambiguous(module, name.function, name.name)
    return defined


def _read_new_name(typed: str, old: Name, defined: Place) -> str:
    """The sigil and the quotes are optional."""
    typed = typed.strip().removeprefix(old.sigil)
    new = canonical(typed) if re.fullmatch(r'"[^"]*"', typed) else typed
    if not new or "\0" in new or (old.function and len(new.encode(errors="replace")) > _LONGEST_LOCAL):
        _refuse(defined, "LLVM does not allow that name", "Choose another")
    if new != old.name and is_numbered(new):
        _refuse(defined, "a number follows from a definition's position", "Choose a name")
    if old.sigil != "%" and new.startswith("llvm."):
        _refuse(defined, "names that start with `llvm.` are reserved", "Choose another")
    return new


def _require_free(module: Module, name: Name) -> None:
    if taken := definition_in(module, name):
        _refuse(taken, f"{name.sigil}{spell(name.name)} is already defined", "Choose another name")


def _replacements(module: Module, name: Name, new: str) -> list[Edit]:
    _require_free(module, name._replace(name=new))
    spelled = name.sigil + spell(new)
    # A bare `comdat` stands for the name of its own global, and follows that.
    return [Edit(*one.span, spelled) for one in occurrences(module, name) if one.item.text[one.start] == name.sigil]


def _shifted_globals(module: Module, leaving: str) -> Iterator[Edit]:
    numbered = [name for name in module.table("@") if is_numbered(name) and name != leaving]
    shifted = {name: f"@{number}" for number, name in enumerate(numbered) if name != str(number)}
    for item in module.items if shifted else ():
        if _NUMBERED_GLOBAL(item.text):
            found = [one for one in item.code.mentions if item.text[one.start] == "@" and one.name in shifted]
            yield from _in_module(module, item, [Edit(one.start, one.end, shifted[one.name]) for one in found])


def _require_absent_from_assembly(module: Module, name: str) -> None:
    use = re.compile(rf'\basm\b[\w\s]*"(?:[^"\n]*(?:[^\w."]|\\\w\w))?_?{re.escape(name)}(?![\w.])')
    for item in module.items:
        if name in item.text and (found := use.search(item.text)):
            place = Place(module, item, *found.span())
            _refuse(place, f"assembly mentions @{spell(name)}", "Rename it by hand")


def _rename_symbol(module: Module, old: str, new: str) -> list[Edit]:
    """A global and the comdat that shares its name go together, since a linker pairs them by name."""
    if is_bitcode(module):
        _refuse(Place.at(module, 0, 0), "this module is bitcode", "Disassemble it first")
    edits = [edit for sigil in "@$" if module.find(sigil, old) for edit in _replacements(module, Name(sigil, old), new)]
    if is_numbered(old):
        return [*edits, *_shifted_globals(module, old)]
    _require_absent_from_assembly(module, old)
    return edits


def _exports(module: Module, name: Name) -> bool:
    item = module.find(name.sigil, name.name)
    return bool(item and item.linkage not in LOCAL_LINKAGES)


def crosses_modules(module: Module, name: Name) -> bool:
    return name.sigil != "%" and not is_numbered(name.name) and _exports(module, name)


def rename(name: Name, asked_at: Place, typed: str, others: Sequence[Module]) -> dict[Module, list[Edit]]:
    """`others` is the rest of the program, for a name that `crosses_modules`."""
    module, new = asked_at.module, _read_new_name(typed, name, require_renamable(name, asked_at))
    if new == name.name:
        return {}
    if name.sigil == "$" and _exports(module, Name("@", name.name)):
        name = Name("@", name.name)
    if function := name.function:
        _require_free(module, name._replace(name=new))
        shifted = numbering.renumbering(function.code, [name.name]) if is_numbered(name.name) else {}
        return {module: _with_local_names(module, function, {**shifted, name.name: new})}
    if name.sigil == "%":
        # Only a parse tells a type from a value of the same name.
        for item in module.of_kind("define"):
            if name.name in item.text:
                _require_understood(module, item)
        return {module: _replacements(module, name, new)}
    for other in others:
        if _exports(other, taken := name._replace(name=new)):
            _require_free(other, taken)
    sharing = [module, *[other for other in others if _exports(other, name)]]
    return {one: _rename_symbol(one, name.name, new) for one in sharing}
