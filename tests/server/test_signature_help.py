DECLARED = 'declare i32 @"é😀"(ptr nonnull %to, { i8, i8 }, ...)\ndefine void @f(ptr %p) {\n'
CALL = '%r = call i32 (ptr, { i8, i8 }, ...) @"é😀"('
LABEL = 'i32 @"\\C3\\A9\\F0\\9F\\98\\80"(ptr nonnull %to, { i8, i8 }, ...)'


def help_at(client, line):
    return client.open(f"{DECLARED}{line}\nret void\n}}").ask("signatureHelp")


def test_the_active_parameter_follows_the_commas_of_the_call(client):
    expected = {
        "$0": 0,
        "ptr getelementptr (i8, ptr null, $0": 0,
        "ptr %p,\n { i8, i8 } { i8 1, $0": 1,
        "ptr %p$0, { i8, i8 } undef)": 0,
        "ptr %p, { i8, i8 } undef, i8 1, i8 $0": 2,
    }
    assert {typed: help_at(client, CALL + typed)["activeParameter"] for typed in expected} == expected


def test_parameters_are_named_by_text_or_by_offsets(client, start_client):
    [signature] = help_at(client, CALL + "$0")["signatures"]
    listed = ["ptr nonnull %to", "{ i8, i8 }", "..."]
    assert (signature["label"], signature["parameters"]) == (LABEL, [{"label": text} for text in listed])
    support = {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}}
    precise = start_client(capabilities={"textDocument": {"signatureHelp": support}})
    [signature] = help_at(precise, CALL + "$0")["signatures"]
    assert [LABEL[slice(*one["label"])] for one in signature["parameters"]] == listed


def test_there_is_none_outside_a_known_callees_arguments(client):
    lines = (CALL + "ptr %p) $0", "call void %p($0", "call void @unknown($0", "add i32 1, $0", CALL + "; $0")
    assert [help_at(client, line) for line in lines] == [None] * len(lines)
