"""Deferred interface methods beside deferred funcvals, which share one list of records."""

import pytest

from rewrites.harness import module, rewritten_alike

RECORD = "{ ptr, i64, { ptr, ptr } }"
COMMON = """
@main.receiver = global i64 7
@main.itab = constant [4 x ptr] [ptr null, ptr null, ptr null, ptr @"main.(*T).close"]
declare ptr @rt.IfacePtrData({ ptr, ptr })
define void @"main.(*T).close"(ptr %receiver) {
  %n = load i64, ptr %receiver
  show %n
  ret void
}
define void @main.bye() {
  show 1
  ret void
}
stub void @main.bye()
"""


def push(number, is_method):
    name, lines = f"%d{number}", ""
    pair = f"{name}.pair" if is_method else "{ ptr @__llgo_stub.main.bye, ptr null }"
    if is_method:
        lines = f"""
        {name}.data = call ptr @rt.IfacePtrData({{ ptr, ptr }} {{ ptr @main.itab, ptr @main.receiver }})
        {name}.slot = getelementptr ptr, ptr @main.itab, i64 3
        {name}.method = load ptr, ptr {name}.slot
        {name}.half = insertvalue {{ ptr, ptr }} undef, ptr {name}.method, 0
        {pair} = insertvalue {{ ptr, ptr }} {name}.half, ptr {name}.data, 1"""
    lines += f"\n{name}.previous = load ptr, ptr %list\n{name} = call ptr @rt.AllocU(i64 32)\n"
    for field, stored in enumerate((f"ptr {name}.previous", f"i64 {number}", f"{{ ptr, ptr }} {pair}")):
        lines += f"{name}.{field} = getelementptr inbounds {RECORD}, ptr {name}, i32 0, i32 {field}\n"
        lines += f"store {stored}, ptr {name}.{field}\n"
    return lines + f"store ptr {name}, ptr %list\n"


def drain(count):
    """LLGo's dispatch on the number of each record that a loop pushed."""
    cases = "".join(
        f"""
        test{n}:
          %is{n} = icmp eq i64 %number, {n}
          br i1 %is{n}, label %case{n}, label %test{n + 1}
        case{n}:
          br label %pop{n}
        pop{n}:
          %top{n} = load ptr, ptr %list
          %record{n} = load {RECORD}, ptr %top{n}
          %rest{n} = extractvalue {RECORD} %record{n}, 0
          store ptr %rest{n}, ptr %list
          %f{n} = extractvalue {RECORD} %record{n}, 2
          call void @rt.FreeDeferNode(ptr %top{n})
          dynamic void %f{n}()
          br label %drain"""
        for n in range(count)
    )
    return f"""
      br label %drain
    drain:
      %head = load ptr, ptr %list
      %any = icmp ne ptr %head, null
      br i1 %any, label %dispatch, label %test{count}
    dispatch:
      %header = load {{ ptr, i64 }}, ptr %head
      %number = extractvalue {{ ptr, i64 }} %header, 1
      br label %test0
    {cases}
    test{count}:
      ret void
    """


def deferring(own, in_body):
    """Each list says which of the calls that are deferred there are of methods."""
    return module(
        f"""
        define void @"main.main$1"(ptr %env) {{
          %all = load {{ ptr }}, ptr %env
          %cell = extractvalue {{ ptr }} %all, 0
          %list = load ptr, ptr %cell
          {"".join(push(*one) for one in enumerate(in_body, len(own)))}
          ret void
        }}
        define void @main.main() {{
          %list = call ptr @rt.AllocZ(i64 8)
          {"".join(push(*one) for one in enumerate(own))}
          %cell = call ptr @rt.AllocZ(i64 8)
          store ptr %list, ptr %cell
          %body = closure @"main.main$1"(%cell)
          dynamic void %body()
          {drain(len(own) + len(in_body))}
        }}
        {COMMON}"""
    )


@pytest.mark.parametrize("passes", [["stubless"], ["all"]], ids="-".join)
@pytest.mark.parametrize(
    ("own", "in_body"),
    [([True, False], []), ([], [True, False]), ([False], [True]), ([True], [False]), ([], [False] * 11 + [True])],
    ids=["loop", "range body", "method in the body", "funcval in the body", "too many for flow"],
)
def test_only_deferred_funcvals_are_converted(own, in_body, passes):
    prints = " ".join("7" if is_method else "1" for is_method in reversed(own + in_body))
    [text] = rewritten_alike(deferring(own, in_body), prints=prints, passes=passes)
    assert "__llgo_stub" not in text
