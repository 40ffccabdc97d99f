"""Writes random programs in the shape of LLGo's stub-ABI output."""

import random

from support.ir import ir

TYPES = {"i64": 8, "i32": 4, "i8": 1, "{ i8, i64 }": 16, "[3 x i32]": 12, "[20 x i64]": 160}
PAIR = "{ ptr, ptr }"
RECORD = f"{{ ptr, i64, {PAIR} }}"


class Function:
    """Its variables are (type, pointer), where a captured one's pointer is read from the env at each use."""

    def __init__(self, program, name, captured, depth):
        self.program, self.random, self.name, self.depth = program, program.random, name, depth
        self.lines, self.block, self.blocks, self.children, self.deferred = ["_llgo_0:"], "_llgo_0", 0, 0, 0
        self.count = 2 if captured else 1
        self.argument, self.closures, self.loops = f"%{self.count - 1}", [], 0
        env_type = "{ " + ", ".join(["ptr"] * len(captured)) + " }"
        env = self.value(f"load {env_type}, ptr %0") if captured else ""
        self.variables = [(type, f"extractvalue {env_type} {env}, {slot}") for slot, type in enumerate(captured)]
        self.defers = self.value("call ptr @rt.AllocZ(i64 8)")
        for _ in range(2 - bool(depth)):
            self.declare()
        for _ in range(self.random.randint(3, 9 - 2 * depth)):
            self.statement()
        result = self.value(f"add i64 {self.number()}, {self.number()}")
        for _ in range(self.deferred):
            self.pop()
        parameters = "ptr %0, i64 %1" if captured else "i64 %0"
        program.parts.append(
            f'define i64 @"{name}"({parameters}) {{\n' + "\n".join([*self.lines, f"  ret i64 {result}", "}\n"])
        )

    def emit(self, text):
        self.lines.append(f"  {text}")

    def value(self, text):
        self.count += 1
        self.emit(f"%{self.count - 1} = {text}")
        return f"%{self.count - 1}"

    def label(self):
        self.blocks += 1
        return f"_llgo_{self.blocks}"

    def begin(self, label):
        self.lines.append(f"\n{label}:")
        self.block = label

    def cell(self, variable):
        return variable[1] if variable[1].startswith("%") else self.value(variable[1])

    def part(self, variable):
        """The type and address of one integer in a variable."""
        type, pointer = variable[0], self.cell(variable)
        if type.startswith("i"):
            return type, pointer
        index = self.random.randrange(2)
        element = type[type.index("i") : -1] if type.startswith("[") else ("i8", "i64")[index]
        return element, self.value(f"getelementptr inbounds {type}, ptr {pointer}, i32 0, i32 {index}")

    def number(self):
        if not self.variables or self.random.random() < 0.25:
            return self.argument
        type, address = self.part(self.random.choice(self.variables))
        read = self.value(f"load {type}, ptr {address}")
        return read if type == "i64" else self.value(f"sext {type} {read} to i64")

    def assign(self, variable):
        value = (
            str(self.random.randrange(100)) if self.random.random() < 0.6 else self.value(f"add i64 {self.number()}, 3")
        )
        type, address = self.part(variable)
        narrowed = value if type == "i64" or value.isdigit() else self.value(f"trunc i64 {value} to {type}")
        self.emit(f"store {type} {narrowed}, ptr {address}")

    def declare(self):
        type = self.random.choice(list(TYPES))
        self.variables.append((type, self.value(f"call ptr @rt.AllocZ(i64 {TYPES[type]})")))
        for _ in range(self.random.randrange(3)):
            self.assign(self.variables[-1])

    def close(self):
        self.children += 1
        name, captured = (
            f"{self.name}${self.children}",
            self.random.sample(self.variables, min(len(self.variables), self.random.randrange(4))),
        )
        Function(self.program, name, [type for type, _ in captured], self.depth + 1)
        if not captured:
            self.program.parts.append(
                f'define linkonce i64 @"__llgo_stub.{name}"(ptr %0, i64 %1) {{\n_llgo_0:\n  %2 = tail call i64 @"{name}"(i64 %1)\n  ret i64 %2\n}}\n'
            )
            self.closures.append(f'{{ ptr @"__llgo_stub.{name}", ptr null }}')
            return
        cells, env_type = [self.cell(one) for one in captured], "{ " + ", ".join(["ptr"] * len(captured)) + " }"
        env = self.value(f"call ptr @rt.AllocU(i64 {8 * len(cells)})")
        for slot, cell in enumerate(cells):
            self.emit(
                f"store ptr {cell}, ptr {self.value(f'getelementptr inbounds {env_type}, ptr {env}, i32 0, i32 {slot}')}"
            )
        self.closures.append(self.value(f'insertvalue {PAIR} {{ ptr @"{name}", ptr undef }}, ptr {env}, 1'))

    def call(self, funcval):
        argument = self.number()
        env, code = (self.value(f"extractvalue {PAIR} {funcval}, {word}") for word in (1, 0))
        self.emit(f"call void @main.show(i64 {self.value(f'call i64 {code}(ptr {env}, i64 {argument})')})")

    def push(self, funcval):
        previous, record = self.value(f"load ptr, ptr {self.defers}"), self.value("call ptr @rt.AllocU(i64 32)")
        for field, stored in enumerate((f"ptr {previous}", f"i64 {self.deferred}", f"{PAIR} {funcval}")):
            self.emit(
                f"store {stored}, ptr {self.value(f'getelementptr inbounds {RECORD}, ptr {record}, i32 0, i32 {field}')}"
            )
        self.emit(f"store ptr {record}, ptr {self.defers}")
        self.deferred += 1

    def pop(self):
        block = self.label()
        self.emit(f"br label %{block}")
        self.begin(block)
        top = self.value(f"load ptr, ptr {self.defers}")
        record = self.value(f"load {RECORD}, ptr {top}")
        self.emit(f"store ptr {self.value(f'extractvalue {RECORD} {record}, 0')}, ptr {self.defers}")
        funcval = self.value(f"extractvalue {RECORD} {record}, 2")
        self.emit(f"call void @rt.FreeDeferNode(ptr {top})")
        self.call(funcval)

    def nested(self, is_loop):
        """A loop of two turns, or a branch. What is declared inside goes out of scope after it."""
        kept, before = (list(self.variables), list(self.closures)), self.block
        body, after = self.label(), self.label()
        if is_loop:
            self.emit(f"br label %{body}")
            self.begin(body)
            turn, phi = self.value("phi"), len(self.lines) - 1
        else:
            self.emit(f"br i1 {self.value(f'trunc i64 {self.number()} to i1')}, label %{body}, label %{after}")
            self.begin(body)
        self.loops += 1
        for _ in range(self.random.randint(2, 4)):
            self.statement()
        self.loops -= 1
        if is_loop:
            self.lines[phi] += f" i1 [ true, %{before} ], [ false, %{self.block} ]"
        self.emit(f"br i1 {turn}, label %{body}, label %{after}" if is_loop else f"br label %{after}")
        self.begin(after)
        self.variables, self.closures = kept

    def statement(self):
        choice = self.random.choice
        options = [self.declare] * 3 + [lambda: self.emit(f"call void @main.show(i64 {self.number()})")]
        options += [self.close] * 5 * (self.depth < 3 and len(self.program.parts) < 24)
        options += [lambda: self.nested(True), lambda: self.nested(False)] * (self.loops < 2)
        if self.variables:
            options += [lambda: self.assign(choice(self.variables))]
            options += [lambda: self.emit(f"store ptr {self.cell(choice(self.variables))}, ptr @main.leak")] * (
                self.random.random() < 0.4
            )
        if self.closures:
            options += [lambda: self.call(choice(self.closures))] * 4
            options += [lambda: self.emit(f"store {PAIR} {choice(self.closures)}, ptr @main.kept")] * 2
            options += [lambda: self.push(choice(self.closures))] * (not self.loops)
        choice(options)()


class Generator:
    def __init__(self, seed):
        self.random, self.parts = random.Random(seed), []
        turns = []
        for number in range(4):
            Function(self, f"main.f{number}", [], 0)
            turns.append(f"call i64 @main.f{number}(i64 {number})\ncall void @main.later()")
        body = "\n".join(turns)
        self.text = ir(
            f"{FRAME}\ndefine void @main.main() {{\n_llgo_0:\n{body}\nret void\n}}\n" + "\n".join(self.parts)
        )


# After each function returns, the address that escaped last is written through and the closure kept last is called.
FRAME = """
@main.spare = global i8 0
@main.leak = global ptr @main.spare
@main.kept = global { ptr, ptr } zeroinitializer

define void @main.show(i64 %0) {
_llgo_0:
  call void @rt.PrintInt(i64 %0)
  call void @rt.PrintByte(i8 10)
  ret void
}

define void @main.later() {
_llgo_0:
  %0 = load ptr, ptr @main.leak
  store i8 77, ptr %0
  %1 = load { ptr, ptr }, ptr @main.kept
  %2 = extractvalue { ptr, ptr } %1, 0
  %3 = icmp eq ptr %2, null
  br i1 %3, label %_llgo_2, label %_llgo_1

_llgo_1:
  %4 = extractvalue { ptr, ptr } %1, 1
  %5 = extractvalue { ptr, ptr } %1, 0
  %6 = call i64 %5(ptr %4, i64 5)
  call void @main.show(i64 %6)
  br label %_llgo_2

_llgo_2:
  ret void
}
"""
