; Stub-ABI code that calls funcvals through libffi, with the env as the first value.
@ffi_type_pointer = external global i8
@ffi_type_sint64 = external global i8
@format = private constant [9 x i8] c"%ld %ld\0A\00"

declare i32 @ffi_prep_cif(ptr, i32, i32, ptr, ptr)
declare void @ffi_call(ptr, ptr, ptr, ptr)
declare i32 @printf(ptr, ...)

define i64 @main.twice(i64 %x) {
_llgo_0:
  %r = mul i64 %x, 2
  ret i64 %r
}

define linkonce i64 @__llgo_stub.main.twice(ptr %env, i64 %x) {
  %r = tail call i64 @main.twice(i64 %x)
  ret i64 %r
}

define i64 @"main.main$1"(ptr %env, i64 %x) {
  %bias = load i64, ptr %env
  %r = add i64 %x, %bias
  ret i64 %r
}

define i64 @main.apply({ ptr, ptr } %fn, i64 %x) {
  %cif = alloca [64 x i64]
  %types = alloca [2 x ptr]
  %values = alloca [2 x ptr]
  %env.at = alloca ptr
  %x.at = alloca i64
  %result = alloca i64
  store [2 x ptr] [ptr @ffi_type_pointer, ptr @ffi_type_sint64], ptr %types
  %status = call i32 @ffi_prep_cif(ptr %cif, i32 DEFAULT_ABI, i32 2, ptr @ffi_type_sint64, ptr %types)
  %code = extractvalue { ptr, ptr } %fn, 0
  %env = extractvalue { ptr, ptr } %fn, 1
  store ptr %env, ptr %env.at
  store i64 %x, ptr %x.at
  store ptr %env.at, ptr %values
  %second = getelementptr ptr, ptr %values, i32 1
  store ptr %x.at, ptr %second
  call void @ffi_call(ptr %cif, ptr %code, ptr %result, ptr %values)
  %r = load i64, ptr %result
  ret i64 %r
}

define i32 @main() {
  %env = alloca i64
  store i64 100, ptr %env
  %closure = insertvalue { ptr, ptr } { ptr @"main.main$1", ptr undef }, ptr %env, 1
  %a = call i64 @main.apply({ ptr, ptr } %closure, i64 1)
  %b = call i64 @main.apply({ ptr, ptr } { ptr @__llgo_stub.main.twice, ptr null }, i64 21)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b)
  ret i32 0
}
