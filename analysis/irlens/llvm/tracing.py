"""Finds what a verifier message is about. LLVM quotes the instruction, and gives no position."""

import re

from llvmlite import binding

from irlens.syntax.code import Code
from irlens.syntax.lexer import NAME, canonical

_QUOTATION = re.compile(r"[\s!<@%]|(?:ptr|label|i\d+|void|double|float|metadata)\b|[{\[]").match
# Attribute groups and metadata are numbered differently each time that LLVM prints them.
_UNSTABLE = re.compile(r" #\d+|, ![\w.]+ !\d+|!\d+")
_MARK = re.compile(r"irlens\.(\d+)\.")
_MOST_MESSAGES = 20


def _messages(report: str) -> list[list[str]]:
    """Each message's text, followed by the lines that it quotes."""
    messages: list[list[str]] = []
    for line in report.splitlines():
        if messages and (not line or _QUOTATION(line)):
            messages[-1].append(line)
        else:
            messages.append([line])
    return messages[:_MOST_MESSAGES]


def _instructions(message: list[str]) -> list[str]:
    return [_UNSTABLE.sub("", line) for line in message[1:] if re.match(r"  [%a-z]", line)]


def _marked_messages(module: binding.ModuleRef, suspects: list[str]) -> list[list[str]]:
    """The messages again, once each suspect's values have names that tell it from the others."""
    for number, name in enumerate(suspects):
        function = module.get_function(name)
        blocks = list(function.blocks)
        named = [one for block in blocks for one in block.instructions if str(one.type) != "void"]
        for value in (*function.arguments, *blocks, *named):
            value.name = f"irlens.{number}."
    try:
        module.verify()
    except RuntimeError as error:
        return _messages(str(error))
    return []


def trace(module: binding.ModuleRef, report: str) -> list[dict[str, object]]:
    """For each message: its text, and the symbol and instruction number that it names, where it names one."""
    messages = _messages(report)
    printed = {f.name: _UNSTABLE.sub("", str(f)) for f in module.functions if not f.is_declaration}
    holders = [
        [name for name, text in printed.items() if all(line + "\n" in text for line in quoted)] if quoted else []
        for quoted in map(_instructions, messages)
    ]
    suspects = sorted({name for names in holders if len(names) > 1 for name in names})
    for names, marked in zip(holders, _marked_messages(module, suspects) if suspects else []):
        if mark := _MARK.search("\n".join(marked)):
            names[:] = [suspects[int(mark[1])]]

    problems = []
    for message, names in zip(messages, holders):
        problem: dict[str, object] = {"stage": "verify", "message": message[0].rstrip("!")}
        whole = "\n".join(message)
        if names:
            text, quoted = printed[names[0]], _instructions(message)
            # A dominance message quotes the definition first, and then the use that is at fault.
            line = quoted[-1] if "dominate" in message[0] else quoted[0]
            if instruction := Code(text).instruction_at(text.index(line + "\n") + 2):
                problem["instruction"] = instruction.index
            problem["symbol"] = names[0]
        elif symbol := re.search(rf"@({NAME})|in function '(.*)'", whole):
            problem["symbol"] = symbol[2] or canonical(symbol[1])
        problems.append(problem)
    return problems
