target triple = "wasm32-unknown-unknown"

@llvm.wasm.indirect_function_table_map = appending global [4 x ptr] [ptr @hidden, ptr @sum, ptr @hidden, ptr @first]

declare i32 @first(ptr byval({ i32, i32 }))

define i32 @three() {
  ret i32 3
}

define private i32 @hidden() {
  ret i32 40
}

define i32 @sum(i32 %fixed, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %more = va_arg ptr %list, i32
  %sum = add i32 %fixed, %more
  ret i32 %sum
}

declare void @llvm.va_start(ptr)
