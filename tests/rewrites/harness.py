"""Short ways to write LLGo's sequences, and to see that a rewrite keeps what a program prints.

%f = closure @"main.f$1"(%cell, %other)     makes an env and a funcval
%r = dynamic i64 %f(i64 1)                  calls a funcval; `tail dynamic` and the like keep their mark
stub i64 @main.inc(i64)                     defines a function's stub
show %r                                     prints an i64
"""

import re
from itertools import count

import pytest

from irlens.rewrites.refusal import Refusal
from support.ir import ir, rewrite
from support.running import run_ir

PAIR = "{ ptr, ptr }"
TRANSPORTS = ("nest", "swiftself", "explicit")


def _closure(name, result, entry, cells):
    cells = cells.split(", ")
    type = "{ " + ", ".join(["ptr"] * len(cells)) + " }"
    lines = [f"{name}.env = call ptr @rt.AllocU(i64 {8 * len(cells)})"]
    for slot, cell in enumerate(cells):
        lines += [f"{name}.{slot} = getelementptr inbounds {type}, ptr {name}.env, i32 0, i32 {slot}"]
        lines += [f"store ptr {cell}, ptr {name}.{slot}"]
    return [*lines, f"{result} = insertvalue {PAIR} {{ ptr {entry}, ptr undef }}, ptr {name}.env, 1"]


def _dynamic(name, before, type, funcval, arguments, after):
    passed = ", ".join(filter(None, (f"ptr {name}.env", arguments)))
    opcode = "invoke" if "unwind" in after else "call"
    return [
        f"{name}.env = extractvalue {PAIR} {funcval}, 1",
        f"{name}.code = extractvalue {PAIR} {funcval}, 0",
        f"{before}{opcode} {type} {name}.code({passed}){after}",
    ]


def _stub(name, type, function, parameters):
    passed = [f"{one} %p{at}" for at, one in enumerate(filter(None, parameters.split(", ")))]
    call = f"tail call {type} @{function}({', '.join(passed)})"
    body = [call, "ret void"] if type == "void" else [f"%r = {call}", f"ret {type} %r"]
    return [f"define linkonce {type} @__llgo_stub.{function}({', '.join(['ptr %env', *passed])}) {{", *body, "}"]


def _show(name, value):
    return [f"call void @rt.PrintInt(i64 {value})", "call void @rt.PrintByte(i8 32)"]


_SHORTHANDS = {
    r"(%\w+) = closure (\S+)\((.*)\)": _closure,
    r"(.*)dynamic (.+?) (%\w+|\{.*\})\((.*)\)(.*)": _dynamic,
    r"stub (\S+) @(\S+)\((.*)\)": _stub,
    r"show (\S+)": _show,
}


def module(text, **options):
    names = (f"%t{number}" for number in count())

    def expanded(line):
        for pattern, expand in _SHORTHANDS.items():
            if found := re.fullmatch(pattern, line):
                return expand(next(names), *found.groups())
        return [line]

    lines = [new for line in text.splitlines() for new in expanded(line.strip())]
    is_outer = re.compile(r"define|declare|[}@!$]|\S+:$|$|\S+ = type").match
    return ir("\n".join(line if is_outer(line) else f"  {line}" for line in lines), **options)


def rewritten_alike(*texts, prints, levels=("O0",), **options):
    """The rewritten modules, which print what the originals do."""
    assert run_ir(texts).split() == prints.split()
    results = rewrite(*texts, **options)
    for level in levels:
        assert run_ir(results, level).split() == prints.split()
    return results


def refusal(*texts, **options):
    """The first reason, and the line that it points at."""
    with pytest.raises(Refusal) as raised:
        rewrite(*texts, **options)
    place, reason, remedy = raised.value.obstacles[0]
    assert remedy
    return reason, place.module.line_text(place.line - 1).strip()


def allocations(text):
    return len(re.findall(r"call ptr @\S+Alloc[UZ]", text))


# `%plain` adds 1 and `%closed` adds 10. The variable is assigned late, so no capture pass removes it.
ADDERS = """
define i64 @main.inc(i64 %x) {
  %r = add i64 %x, 1
  ret i64 %r
}
stub i64 @main.inc(i64)
define i64 @"main.adder$1"(ptr %env, i64 %x) {
  %all = load { ptr }, ptr %env
  %cell = extractvalue { ptr } %all, 0
  %n = load i64, ptr %cell
  %r = add i64 %x, %n
  ret i64 %r
}
define { ptr, ptr } @main.adder(i64 %n) {
  %cell = call ptr @rt.AllocZ(i64 8)
  %f = closure @"main.adder$1"(%cell)
  store i64 %n, ptr %cell
  ret { ptr, ptr } %f
}
"""
PLAIN = "{ ptr @__llgo_stub.main.inc, ptr null }"


def with_both_funcvals(text, **options):
    """A program that prints what `main.use` makes of a plain function, and then of a closure."""
    main = f"""
    define void @main.main() {{
      %a = call i64 @main.use({PAIR} {PLAIN})
      show %a
      %closed = call {PAIR} @main.adder(i64 10)
      %b = call i64 @main.use({PAIR} %closed)
      show %b
      ret void
    }}
    """
    return module(text + ADDERS + main, **options)
