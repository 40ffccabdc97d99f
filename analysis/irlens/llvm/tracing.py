"""Finds what a verifier message is about. LLVM quotes an instruction, and gives no position.

Many instructions print alike. So each one in the functions under suspicion gets a metadata attachment whose name
tells where it is, and the module is verified again: the quotation then holds the answer.
"""

import re
from collections.abc import Callable
from itertools import zip_longest

from irlens.syntax.lexer import NAME, canonical
from irlens.syntax.module import Edit, Module, Place, apply_edits

_QUOTATION = re.compile(r"[\s!<@%$#{\[]|(?:ptr|label|i\d+|void|double|float|metadata|define|declare)\b").match
_INSTRUCTION = re.compile(r"  [%a-z]").match
# Attribute groups and metadata are numbered differently each time that LLVM prints them.
_UNSTABLE = re.compile(r" #\d+|, ![\w.]+ !\d+|!\d+")
_MARK = re.compile(r"!irlens\.(\d+) ")
_SYMBOL = re.compile(rf"@({NAME})|in function '(.*)'", re.ASCII)
_MOST_MESSAGES = 20

# A message's text, and then the lines that it quotes.
Message = list[str]


def _messages(report: str) -> list[Message]:
    messages: list[Message] = []
    for line in report.rstrip().split("\n"):
        if messages and (not line or _QUOTATION(line)):
            messages[-1].append(line)
        else:
            messages.append([line])
    return messages[:_MOST_MESSAGES]


def _stable(text: str) -> str:
    return _UNSTABLE.sub("", text)


def _suspects(source: Module, printed: str, messages: list[Message]) -> list[Place]:
    """Every instruction of each function that holds a quoted one."""
    quoted = {_stable(line) + "\n" for message in messages for line in message[1:] if _INSTRUCTION(line)}
    bodies = (_stable(item.text) for item in Module.parse(printed).of_kind("define"))
    return [
        Place.of(source, item, instruction)
        for item, body in zip(source.of_kind("define"), bodies)
        if any(line in body for line in quoted) and item.code.is_complete
        for instruction in item.code.instructions
    ]


def _marked(source: Module, suspects: list[Place]) -> str:
    ends = [place.span.end for place in suspects]
    return apply_edits(source.text, [Edit(end, end, f", !irlens.{number} !{{}}") for number, end in enumerate(ends)])


def _marked_instruction(message: Message, suspects: list[Place]) -> Place | None:
    marks = _MARK.findall("\n".join(message))
    # A dominance message quotes the definition first, and then the use that is at fault.
    return suspects[int(marks[-1 if "dominate" in message[0] else 0])] if marks else None


def _branch_to_entry(source: Module, message: Message) -> Place | None:
    """This message quotes only a label, and every function may have one of that name."""
    if message[0].startswith("Entry block"):
        for item in source.of_kind("define"):
            if message[-1] in item.text:
                for one in item.code.instructions:
                    if one.opcode != "phi" and item.code.blocks[0].name in one.labels:
                        return Place.of(source, item, one)
    return None


def _metadata_node(source: Module, message: Message) -> Place | None:
    quoted = next((line for line in message[1:2] if line.startswith("!")), "")
    if not quoted:
        return None
    wanted = _stable(quoted)
    alike = [item for item in source.of_kind("metadata") if _stable(item.text).startswith(wanted)]
    same_number = [item for item in alike if item.text.startswith(quoted)]
    return Place.of_name(source, (same_number or alike)[0]) if same_number or len(alike) == 1 else None


def _symbol(source: Module, message: Message) -> Place | None:
    found = _SYMBOL.search("\n".join(message))
    item = found and source.find("@", found[2] or canonical(found[1]))
    return Place.of_name(source, item) if item else None


def trace(text: str, printed: str, report: str, verify: Callable[[str], str]) -> list[dict[str, object]]:
    """Each message of a report on `text`, with the lines and columns between which its subject lies."""
    source, messages = Module.parse(text), _messages(report)
    suspects = _suspects(source, printed, messages)
    again = _messages(verify(_marked(source, suspects))) if suspects else []
    problems = []
    for message, marked in zip_longest(messages, again[: len(messages)], fillvalue=[""]):
        problem: dict[str, object] = {"stage": "verify", "message": message[0].rstrip("!")}
        place = (
            _marked_instruction(marked, suspects)
            or _branch_to_entry(source, message)
            or _metadata_node(source, message)
            or _symbol(source, message)
        )
        if place:
            problem["start"], problem["end"] = map(source.position, place.span)
        if problem not in problems:
            problems.append(problem)
    return problems
