"""`irlens graph --format html`, in Chromium."""

import pytest
from playwright.sync_api import expect

from graph.browser import box, chromium
from graph.samples import MARKUP, MARKUP_NAMES, program
from support.tools import irlens


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of a path or of some IR. It must report no error, and load nothing but itself."""
    page, problems, file = browser.new_page(offline=True), [], tmp_path / "graph.html"
    page.on("pageerror", problems.append)
    page.on("console", problems.append)
    page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))

    def opened(module, *options):
        if isinstance(module, str):
            (path := tmp_path / "main.ll").write_text(module)
            module = path
        file.write_text(irlens("graph", module, *options, check=True).stdout, encoding="utf-8")
        page.goto(file.as_uri())
        expect(page.locator("#status")).not_to_be_empty()
        return page

    yield opened
    page.close()
    assert problems == []


def search(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")


def links(page):
    return page.locator("#drawing .link > title").all_text_contents()


def test_closures_show_their_captures_their_makers_and_their_callers(show):
    page = show(program("captures"))
    expect(box(page, "main.counter$1")).to_have_class("node env")
    expect(box(page, "main.counter$1")).to_contain_text("env+0: i64, by-reference")
    expect(box(page, "main.counter")).to_have_class("node")
    assert {
        "static: main.main → main.counter",
        "makes: main.counter → main.counter$1",
        "funcval: main.main → main.counter$1",
        "funcval: main.main$1 ↻ → main.main$1 ↻",
    } <= set(links(page))


@pytest.mark.parametrize(
    ("name", "kind"), [("methods", "interface"), ("goroutines", "go"), ("deferred", "defer"), ("cfuncs", "callback")]
)
def test_each_kind_of_call_is_drawn_and_in_the_legend(show, name, kind):
    page = show(program(name))
    expect(page.locator(f"#drawing .link.{kind}").first).to_be_attached()
    expect(page.locator(f"#legend .link.{kind}")).to_have_count(1)


def test_both_themes_tell_every_kind_of_link_apart(show):
    page, papers = show(program("plain")), set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        looks = page.locator("#legend .line").evaluate_all(
            "lines => lines.map(getComputedStyle).map(style => style.strokeDasharray + style.strokeWidth)"
        )
        assert len(set(looks)) == len(looks) == 8
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(papers) == 2


def test_boxes_and_arrows_lead_to_their_ir(show):
    page = show(program("captures"))
    box(page, "main.adder$1").click()
    expect(page.locator("#source mark")).to_contain_text('21  define i64 @"main.adder$1"')
    box(page, "funcval: main.main → main.adder$1").press("Enter")
    expect(page.locator("#source mark")).to_contain_text("%14 = call i64 %13(ptr %12, i64 2)")
    box(page, "static: main.main → main.adder").press("Enter")
    expect(page.locator("#source mark")).to_contain_text("@main.adder(i64 40)")


def test_a_box_where_the_details_open_stays_in_reach(show):
    page = show(program("captures"))
    box(page, "main.nested$1$1").click()
    expect(page.locator("#details")).to_be_visible()
    expect(box(page, "main.nested$1$1")).to_be_in_viewport(ratio=1)
    page.click("#close")
    page.click("#fit")
    box(page, "main.nested$1$1").dblclick(delay=30)
    expect(page.locator("#drawing .centre .title")).to_have_text("main.nested$1$1")


def test_stubs_and_runtime_calls_are_hidden_until_wanted(show):
    page = show(program("constants"), "--function", "main.main")
    printing = page.locator("#drawing .node", has_text="runtime.Print")
    expect(printing).to_have_count(0)
    page.check("#runtime")
    expect(printing.first).to_be_attached()

    page = show(program("plain"))
    stubs = page.locator("#drawing .stub .title")
    expect(stubs).to_have_count(0)
    before = links(page)
    page.check("#stubs")
    real = stubs.first.text_content().removeprefix("__llgo_stub.")
    assert f"makes: main.main → {real}" in before
    assert {f"makes: main.main → __llgo_stub.{real}", f"static: __llgo_stub.{real} → {real}"} <= set(links(page))


def test_a_large_program_is_drawn_a_little_at_a_time(show):
    callers = "".join(f"define void @f{n}() {{\n  call void @hub()\n  ret void\n}}\n" for n in range(4000))
    page = show(callers + "declare void @hub()\n", "--function", "hub")
    expect(page.locator("#status")).to_have_text("17 of 4001 functions")
    page.locator("#drawing .more", has_text="+3984").click()
    expect(page.locator("#drawing .node")).to_have_count(29)
    search(page, "F3999")
    expect(page.locator("#drawing .centre .title")).to_have_text("f3999")
    assert links(page) == ["static: f3999 → hub"]


def test_control_flow(show):
    page = show("""
        define void @f(i1 %c, i32 %n) {
          br i1 %c, label %loop, label %pick
        loop:
          br i1 %c, label %loop, label %done
        pick:
          switch i32 %n, label %done [
            i32 0, label %loop
          ]
        dead:
          br label %done
        done:
          ret void
        }
    """)
    page.click("#flow")
    assert sorted(links(page)) == [
        "case: pick: → loop:",
        "false: 0: → pick:",
        "false: loop: → done:",
        "jump: dead: → done:",
        "jump: pick: → done:",
        "true: 0: → loop:",
        "true: loop: → loop:",
    ]
    box(page, "done").click()
    expect(page.locator("#source mark")).to_contain_text("ret void")


def test_a_long_function_unfolds_several_blocks_at_a_time(show):
    blocks = "".join(f"b{n}:\n  br label %b{n + 1}\n" for n in range(199))
    page = show(f"define void @f() {{\n{blocks}b199:\n  ret void\n}}\n")
    page.click("#flow")
    expect(page.locator("#status")).to_have_text("12 of 200 blocks in f")
    page.locator("#drawing .more").press("Enter")
    expect(page.locator("#status")).to_have_text("24 of 200 blocks in f")
    page.click("#all")
    expect(page.locator("#drawing .node")).to_have_count(200)


def test_markup_in_names_stays_text(show):
    page = show(MARKUP)
    for name in MARKUP_NAMES:
        box(page, name).press("Enter")
        expect(page.locator("#name")).to_have_text(name)
        page.fill("#search", name)
        expect(page.locator("#matches button")).to_have_text([name])
    search(page, "main")
    page.click("#flow")
    box(page, "</text></svg><h1>").click()
    expect(page.locator("#source mark")).to_contain_text("</pre><script>")
    assert page.title() == "main · irlens"
    assert [page.locator(tag).count() for tag in ("img", "b", "h1", "script")] == [0, 0, 1, 3]


def test_a_module_without_functions(show):
    expect(show("@x = global i32 0\n").locator("#status")).to_have_text("0 of 0 functions")
