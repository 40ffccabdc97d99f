"""Small LLGo-shaped modules for tests. In their text, `@rt.Name` stands for a function of the runtime."""

import re
from textwrap import dedent

from irlens.closures.analysis import Analysis
from irlens.program.program import Program
from irlens.rewrites.pipeline import Rewriter
from irlens.syntax.module import Module

RUNTIME = "github.com/goplus/llgo/runtime/internal/runtime."
_DECLARATIONS = {
    "AllocU": "ptr {}(i64)",
    "AllocZ": "ptr {}(i64)",
    "AllocRoot": "ptr {}(i64)",
    "PrintInt": "void {}(i64)",
    "PrintByte": "void {}(i8)",
    "NewProc": "void {}(ptr, ptr, i64)",
    "MakeMap": "ptr {}(ptr, i64)",
    "MapAssign": "ptr {}(ptr, ptr, ptr)",
    "MapAccess1": "ptr {}(ptr, ptr, ptr)",
    "NewChan": "ptr {}(i64, i64)",
    "ChanSend": "i1 {}(ptr, ptr, i64)",
    "ChanRecv": "i1 {}(ptr, ptr, i64)",
    "FreeDeferNode": "void {}(ptr)",
}


def ir(text, triple="x86_64-unknown-linux-gnu"):
    """Adds a triple, the runtime's declarations, and the `main.init` that a runnable program needs."""
    text = dedent(text).strip("\n") + "\n"
    used = dict.fromkeys(re.findall(r"@rt\.(\w+)", text))
    text += "".join(f"declare {_DECLARATIONS[name].format(f'@rt.{name}')}\n" for name in used if name in _DECLARATIONS)
    text += "define void @main.init() {\n_llgo_0:\n  ret void\n}\n" * ("@main.main(" in text)
    text = re.sub(r"@rt\.(\w+)", rf'@"{RUNTIME}\1"', text)
    return f'target triple = "{triple}"\n' * bool(triple) + text


def program(*texts, closed=False):
    return Program([Module.parse(text, f"m{number}.ll") for number, text in enumerate(texts)], closed)


def analyse(*texts, closed=False):
    return Analysis(program(*texts, closed=closed))


def rewrite(*texts, passes=("stubless",), transport="", closed=False):
    result = Rewriter(analyse(*texts, closed=closed), transport).run(passes)
    return [module.text for module in result.after.program.modules]
