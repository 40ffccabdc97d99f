"""One pass's edits to a whole program."""

import re
from collections import Counter

from irlens.editing.numbering import renumber, renumbering
from irlens.program.program import Program
from irlens.rewrites.function_patch import FunctionPatch
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.syntax.code import Code
from irlens.syntax.lexer import spell
from irlens.syntax.module import Module, Place, apply_edits
from irlens.syntax.outline import Item

_ATTRIBUTES_COMMENT = re.compile(r"(?m)^; Function Attrs:[^\r\n]*\r?\n\Z")
_BLANK_AFTER = re.compile(r"[ \t]*(?:\r?\n){0,2}").match


def symbol(name: str) -> str:
    return "@" + spell(name)


def _allows_gaps(module: Module) -> bool:
    """Whether the module shows that it is for LLVM 18 or later, where numbers need not be consecutive."""
    aligned_i128 = module.setting("triple").startswith(("x86", "i386", "i686")) and "i128:128" in module.setting(
        "datalayout"
    )
    return aligned_i128 or any("    #dbg_" in item.text for item in module.of_kind("define"))


class ModulePatch:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.texts: dict[Item, str] = {}
        self._functions: dict[Item, FunctionPatch] = {}
        self._deleted: set[Item] = set()
        self._added: dict[str, str] = {}

    def function(self, item: Item, code: Code | None = None) -> FunctionPatch:
        """`code` is the parse that the caller's statements belong to."""
        if item not in self._functions:
            self._functions[item] = FunctionPatch(code or item.code, self.module.newline)
        return self._functions[item]

    def delete(self, item: Item) -> None:
        self._deleted.add(item)

    def has(self, name: str) -> bool:
        return name in self._added or self.module.find("@", name) is not None

    def fresh(self, stem: str) -> str:
        return next(name for number in range(1 << 30) if not self.has(name := f"{stem}{number or ''}"))

    def add(self, name: str, *lines: str) -> None:
        """Defines or declares a symbol at the module's end, unless it is there already."""
        if not self.has(name):
            self._added[name] = "".join(self.module.newline + line for line in lines) + self.module.newline

    def _renumbered(self, item: Item, text: str) -> str:
        edited = Item(text)
        moved = renumbering(edited.code)
        if any(name in edited.code.block_named for name in moved):
            for other in self.module.items:
                addressed = other.code.addressed_blocks() if other is not item and "blockaddress" in other.text else []
                if any(owner.name == item.name and block.name in moved for owner, block in addressed):
                    reason = f"it takes the address of a numbered block of `{item.name}`, whose numbers would change"
                    raise Refusal(Obstacle(Place.of_name(self.module, other), reason, "Give that block a name."))
        return apply_edits(text, renumber(edited))

    def result(self) -> Module:
        module, texts = self.module, self.texts
        keeps_numbers = bool(self._functions) and _allows_gaps(module)
        for item, patch in self._functions.items():
            text = patch.text()
            texts[item] = self._renumbered(item, text) if patch.leaves_gaps and not keeps_numbers else text
        for item in self._deleted:
            blank = _BLANK_AFTER(item.text, item.content.end)
            texts[item] = item.text[blank.end() if blank else 0 :]
        for item in self._deleted:
            before = module.items[max(module.index_of(item) - 1, 0)]
            text = texts.get(before, before.text)
            if comment := _ATTRIBUTES_COMMENT.search(text, max(len(text) - 400, 0)):
                texts[before] = text[: comment.start()]
        return module.rewritten(texts, "".join(self._added.values())) if texts or self._added else module


class Patch:
    """`done` counts what the pass did, by the words that the report uses."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.modules = [ModulePatch(module) for module in program.modules]
        self.done: Counter[str] = Counter()

    def result(self) -> Program:
        modules = [patch.result() for patch in self.modules]
        same = all(new is old for new, old in zip(modules, self.program.modules))
        return self.program if same else Program(modules, self.program.closed, self.program.triple)
