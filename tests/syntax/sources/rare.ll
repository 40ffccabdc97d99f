; Valid syntax that front ends seldom print.
source_filename = "rare; @x = %y"
target datalayout = "e-p:64:64-p1:32:32-i64:64-i128:128-f80:128-v96:128-a:0:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "# define @nothing"

%0 = type { i8, %"a b" }
%"a b" = type <{ i8, i24, [2 x <3 x float>] }>
%wide = type { i1, i65, x86_fp80, ptr addrspace(1), half, <4 x i1>, i256, {} }
%hidden = type opaque

$group = comdat any
$"own name" = comdat largest

@0 = private unnamed_addr constant [3 x i8] c"\22;\00"
@"own name" = global %0 zeroinitializer, comdat, align 8, !note !0
@member = weak_odr hidden thread_local(initialexec) addrspace(1) global i32 u0x10, section "s", comdat($group)
@outside = external dso_local global %hidden, code_model "large"
@-odd.$name = global <{ i8, <2 x i16> }> <{ i8 -1, <2 x i16> splat (i16 3) }>, no_sanitize_address
@floats = global { double, half, x86_fp80, float } { double -1.5e+3, half 0xH3C00, x86_fp80 0xK3FFF8000000000000000, float +1.0 } #0
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @bare to i64), i64 ptrtoint (ptr @0 to i64)) to i32)
@field = global ptr getelementptr inbounds nuw inrange(-1, 2) (i8, ptr @0, i64 1)
@target = global ptr blockaddress(@jumps, %3)
@other = internal alias i8, getelementptr (i8, ptr @0, i64 2)
@chosen = ifunc void (), ptr @resolver

declare !note !0 extern_weak cc 10 void @declared(ptr byval(%0) align 8, i32 signext "key"="value", ...) #0
declare void @bare()
declare i32 @personality(...)
declare target("spirv.Image", void, 1, 0) @image(<vscale x 2 x i64>)
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)

define ptr @resolver() { ret ptr no_cfi @bare }

define internal range(i32 0, 9) i32 @implicit(i32, i32 %named, i32) addrspace(0) section "t" align 16 gc "shadow-stack" prefix i32 1 prologue i8 2 {
  add nuw nsw i32 %0, %1
  call i32 @implicit(i32 %3, i32 0, i32 0)
  call void @bare()
  icmp samesign ult i32 %4, %named
  br i1 %5, label %6, label %"quoted label"
  br label %"quoted label"
"quoted label":
  %"7" = phi i32 [ %3, %2 ], [ %4, %6 ]
  %07 = or disjoint i32 %"7", 1
  ret i32 %7
}

define void @jumps(ptr %0, i8 %key) {
  switch i8 %key, label %2 [ i8 1, label %3 i8 2, label %-1 ]
2:                                                ; preds = %1
  indirectbr ptr %0, [label %3, label %define]
3:                                                ; preds = %2, %1
  store ptr blockaddress(@jumps, %3), ptr %0
  br label %add
-1:
  unreachable
define:
  callbr void asm "", "!i"() to label %add [label %-1]
add:
  ret void
}

define void @memory(ptr %p, <2 x ptr> %ps, <vscale x 2 x i64> %v, float %f) strictfp {
  %a = alloca inalloca %wide, i32 2, align 16, addrspace(0)
  %far = alloca i8, addrspace(1)
  %b = load atomic volatile i32, ptr %p syncscope("one") acquire, align 4, !note !{i32 1}
  %c = atomicrmw volatile fadd ptr %p, float 1.0 monotonic
  %xor = atomicrmw xor ptr %p, i32 1 seq_cst, align 4
  %d = cmpxchg weak ptr %p, i32 0, i32 1 syncscope("one") acq_rel monotonic
  fence syncscope("one") release
  %e = extractvalue { i32, i1 } %d, 1
  %deep = extractvalue %0 zeroinitializer, 1, 2, 0
  %g = getelementptr i8, <2 x ptr> %ps, i64 1
  %h = getelementptr nusw i8, ptr %p, <vscale x 2 x i64> %v
  %i = icmp eq <vscale x 2 x i64> %v, zeroinitializer
  %j = shufflevector <2 x ptr> %ps, <2 x ptr> poison, <3 x i32> <i32 0, i32 poison, i32 1>
  %k = va_arg ptr %p, i64
  %l = fcmp fast true float %f, 0x3FF0000000000000
  %m = select nnan i1 %l, float %f, float undef
  %n = addrspacecast ptr %p to ptr addrspace(1)
  %o = call addrspace(0) target("spirv.Image", void, 1, 0) @image(<vscale x 2 x i64> %v) strictfp
  %q = call float @llvm.experimental.constrained.fadd.f32(float %f, float %m, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %r = ptrtoaddr ptr %p to i64
  %s = freeze i64 %r
  notail call cc 10 void (ptr, i32, ...) @declared(ptr byval(%0) align 8 %p, i32 signext 1, i64 %s) strictfp [ "deopt"(i32 %b), "empty"() ]
  ret void
  uselistorder float %f, { 1, 0, 2 }
}

define void @forward(ptr %next, ...) {
  musttail call void (ptr, ...) %next(ptr %next, ...)
  ret void
}

define void @unwinds() personality ptr @personality {
  invoke void @bare() memory(argmem: read) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %caught
done:
  ret void
}

attributes #0 = { "key"="value" }

!named\20list = !{!0, !1}
!0 = !{!"text; %x", ptr @bare, %0 zeroinitializer, null}
!1 = distinct !{!1, ptr blockaddress(@jumps, %add)}
