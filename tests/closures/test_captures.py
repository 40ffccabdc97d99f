"""A variable that can be written by a roundabout way is captured by reference."""

import pytest

from irlens.closures.captures import captures_of
from support.ir import ir, program

WRITE = "\nstore i64 2, ptr %p"
SECOND_SLOT = "%at = getelementptr i8, ptr %e, i64 8\n"
THROUGH_THE_SLOT = SECOND_SLOT + "%p = load ptr, ptr %at" + WRITE


def kind(creator="", body=""):
    """The class of `%x`, which is the closure's second capture."""
    text = f"""
    declare void @other(ptr)
    define {{ ptr, ptr }} @main.make() {{
      %w = call ptr @rt.AllocZ(i64 8)
      %x = call ptr @rt.AllocZ(i64 8)
      store i64 1, ptr %x
      %env = call ptr @rt.AllocU(i64 16)
      store ptr %w, ptr %env
      %slot = getelementptr {{ ptr, ptr }}, ptr %env, i32 0, i32 1
      store ptr %x, ptr %slot
      %f = insertvalue {{ ptr, ptr }} {{ ptr @"main.make$1", ptr undef }}, ptr %env, 1
      {creator}
      ret {{ ptr, ptr }} %f }}
    define void @"main.make$1"(ptr %e) {{
      {body}
      ret void }}
    define void @"main.make$2"(ptr %e) {{ ret void }}
    """
    return captures_of(program(ir(text)).modules[0]).all()[1].kind


def test_a_direct_call_of_the_entry_hides_nothing():
    assert kind('call void @"main.make$1"(ptr %env)') == "constant"


@pytest.mark.parametrize(
    "body",
    [
        "%all = load <2 x ptr>, ptr %e\n%p = extractelement <2 x ptr> %all, i64 1" + WRITE,
        "%all = load [2 x ptr], ptr %e\n%p = extractvalue [2 x ptr] %all, 1" + WRITE,
        SECOND_SLOT + "call void @other(ptr %at)",
    ],
)
def test_written_by_the_entry(body):
    assert kind(body=body) == "by-reference"


@pytest.mark.parametrize(
    "creator",
    [
        "%p = load ptr, ptr %slot" + WRITE,
        "call void @other(ptr %env)",
        "%e = extractvalue { ptr, ptr } %f, 1\n" + THROUGH_THE_SLOT,
        'call void @other(ptr null) [ "state"(ptr %x) ]',
    ],
)
def test_written_by_the_creator(creator):
    assert kind(creator) == "by-reference"


def test_written_by_one_of_two_entries_that_share_an_env():
    second = '%g = insertvalue { ptr, ptr } { ptr @"main.make$2", ptr undef }, ptr %env, 1'
    assert kind(second, THROUGH_THE_SLOT) == "by-reference"
