from support.samples import printed_by_llvm

RENUMBER, NAME = "Renumber this function", "Name this function's numbered values"


def offered(buffer):
    return {action["title"]: action for action in buffer.actions()}


def applied(buffer, title):
    return buffer.edited(buffer.client.request("codeAction/resolve", offered(buffer)[title])["edit"])


def function(*lines, parameters="i32 %0"):
    return "\n  ".join([f"define i32 @f({parameters}) {{", *lines]) + "\n}\n"


def test_renumbering_after_inserting_a_numbered_and_an_unnamed_value(client):
    before = function(
        "$0%99 = add i32 %0, 1", "%2 = add i32 %99, 1", "call i32 @f(i32 %2)", "%3 = add i32 %2, 1", "ret i32 %3"
    )
    after = function(
        "%2 = add i32 %0, 1", "%3 = add i32 %2, 1", "call i32 @f(i32 %3)", "%5 = add i32 %3, 1", "ret i32 %5"
    )
    assert applied(client.open(before), RENUMBER) == after
    assert RENUMBER not in offered(client.open(after))


def test_a_number_that_is_spelled_out_twice_is_not_guessed_at(client):
    buffer = client.open(function("%2 = add i32 %0, 1", "%2 = add i32 %0, 2", "ret i32 %2"))
    assert "%2 is defined twice" in offered(buffer)[RENUMBER]["disabled"]["reason"]


def test_naming_spells_out_what_was_implicit_and_avoids_names_in_use(client):
    before = function("add i32 %0, %v2", "br label %3", "3: ret i32 %2", parameters="i32, i32 %v2")
    after = function("%v2_ = add i32 %arg0, %v2", "br label %bb3", "bb3: ret i32 %v2_", parameters="i32 %arg0, i32 %v2")
    named = applied(client.open(before), NAME)
    assert named == after.replace("{\n", "{\nentry:\n")
    assert NAME not in offered(client.open(named))


def test_declaring_a_callee_takes_the_calls_signature(client):
    for call, declaration in {
        "call fastcc signext i8 @g(ptr noundef byval(i64) null, i32 %0)": "fastcc signext i8 @g(ptr byval(i64), i32)",
        "call void (ptr, ...) @g(ptr null, i32 1)": "void @g(ptr, ...)",
    }.items():
        text = function(call, "ret i32 0")
        declared = applied(client.open(text.replace("@g", "@$0g") + "; next\n"), "Declare @g")
        assert declared == f"{text}\ndeclare {declaration}\n; next\n"
        assert "declare" in printed_by_llvm(declared)
    assert "Declare @f" not in offered(client.open(function("$0call i32 @f(i32 0)", "ret i32 0")))
