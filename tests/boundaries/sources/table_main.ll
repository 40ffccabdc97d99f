target triple = "wasm32-unknown-unknown"

%pair = type { i32, i32 }

; Takes addresses in another order than the map's.
@others = global [2 x ptr] [ptr @unmapped, ptr @one]
@llvm.wasm.indirect_function_table_map = appending global [9 x ptr] [ptr @three, ptr @one, ptr @two, ptr @one, ptr @hidden, ptr @imported, ptr @sum, ptr @first, ptr @merged]

declare i32 @three()
declare i32 @imported() #0
declare i32 @sum(i32, ...)

define ptr @early() {
  ret ptr @unmapped
}

define i32 @unmapped() {
  ret i32 -1
}

define i32 @one() {
  ret i32 1
}

define i32 @two() {
  ret i32 2
}

define internal i32 @hidden() {
  ret i32 4
}

define i32 @first(ptr byval(%pair) %both) {
  %first = load i32, ptr %both
  ret i32 %first
}

define linkonce_odr i32 @merged() {
  ret i32 6
}

define ptr @address_of_one() {
  ret ptr @one
}

define ptr @address_of_hidden() {
  ret ptr @hidden
}

define i32 @stepped() {
  %before = getelementptr i8, ptr @two, i32 -1
  %one = call i32 %before()
  %number = ptrtoint ptr @one to i32
  %next = add i32 1, %number
  %after = inttoptr i32 %next to ptr
  %four = call i32 %after()
  %nine = call i32 (i32, ...) getelementptr (i8, ptr @two, i32 4)(i32 2, i32 7)
  %both = alloca %pair
  store i32 20, ptr %both
  %twenty = call i32 getelementptr (i8, ptr @two, i32 5)(ptr byval(%pair) %both)
  %a = add i32 %one, %four
  %b = add i32 %nine, %twenty
  %total = add i32 %a, %b
  ret i32 %total
}

attributes #0 = { "wasm-import-module"="host" "wasm-import-name"="five" }
