SOURCE = """
%T = type { i8 } @"é😀" = global %T zeroinitializer
define void @f(ptr %p) {
entry: ; %p
  %v = load %T, ptr @"é😀"
  call void @g(ptr %p)
  call void @llvm.trap()
  br label %entry
}
declare void @g(ptr)
declare void @llvm.trap()
"""


def decoded(buffer, data):
    """Each token as its text, its type and its modifiers."""
    legend = buffer.client.capabilities["semanticTokensProvider"]["legend"]
    line = character = 0
    found = []
    for index in range(0, len(data), 5):
        lines, step, length, kind, bits = data[index : index + 5]
        line, character = line + lines, step + (0 if lines else character)
        span = {"start": {"line": line, "character": character}, "end": {"line": line, "character": character + length}}
        modifiers = [name for bit, name in enumerate(legend["tokenModifiers"]) if bits >> bit & 1]
        found.append(" ".join([buffer.covered(span), legend["tokenTypes"][kind], *modifiers]))
    return found


def test_names_get_their_kinds(client):
    buffer = client.open(SOURCE)
    assert decoded(buffer, buffer.ask_whole("semanticTokens/full")["data"]) == [
        "%T type definition",
        '@"é😀" variable definition static',
        "%T type",
        "@f function definition",
        "%p parameter definition",
        "entry label definition",
        "%v variable definition",
        "%T type",
        '@"é😀" variable static',
        "@g function",
        "%p parameter",
        "@llvm.trap function defaultLibrary",
        "%entry label",
        "@g function definition",
        "@llvm.trap function definition defaultLibrary",
    ]


def test_a_range_holds_only_its_own_tokens(client):
    buffer = client.open(SOURCE)
    span = {"start": buffer.position("load"), "end": buffer.position("call void @llvm")}
    tokens = buffer.ask("semanticTokens/range", range=span)["data"]
    assert decoded(buffer, tokens) == ["%T type", '@"é😀" variable static', "@g function", "%p parameter"]


def test_deltas_lead_to_the_tokens_of_the_final_text(client):
    buffer = client.open(SOURCE)
    result = buffer.ask_whole("semanticTokens/full")
    data = result["data"]
    changes = [
        ("  br", "  %w = freeze ptr %p\n  br"),
        ("define", "\n\ndefine"),
        ("; %p", "; %q"),
        ("declare void @g(ptr)", "@g = global i8 0"),
    ]
    for number, (old, new) in enumerate(changes):
        buffer.replace(old, new)
        result = buffer.ask_whole("semanticTokens/full/delta", previousResultId=result["resultId"])
        for edit in result["edits"]:
            assert edit["deleteCount"] < len(data)
            data[edit["start"] : edit["start"] + edit["deleteCount"]] = edit.get("data", [])
        assert data == client.open(buffer.text, f"copy{number}.ll").ask_whole("semanticTokens/full")["data"]
    assert buffer.ask_whole("semanticTokens/full/delta", previousResultId="stale")["data"] == data


def test_envs_stubs_and_dynamic_calls_are_marked(client):
    buffer = client.open("""
        @value = global { ptr, ptr } { ptr @__llgo_stub.f, ptr null }
        declare void @__llgo_stub.f(ptr)
        define void @entry(ptr nest %env, ptr %code) {
          call void %code(ptr %env)
          ret void
        }
    """)
    for request in ("full", "range"):
        tokens = decoded(buffer, buffer.ask_whole(f"semanticTokens/{request}")["data"])
        assert "@__llgo_stub.f function stub" in tokens
        assert tokens[-4:] == [
            "%env parameter definition env",
            "%code parameter definition",
            "%code parameter dynamic",
            "%env parameter env",
        ]
