"""LLVM's keywords, in the groups that the parser tells apart."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BINARY = _words("add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem")
CASTS = _words(
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast"
)
CALLS = _words("call invoke callbr")
TAIL_MARKS = _words("tail musttail notail")
TERMINATORS = _words("ret br switch indirectbr invoke callbr resume unreachable catchswitch catchret cleanupret")
OPCODES = (
    BINARY
    | CASTS
    | CALLS
    | TERMINATORS
    | _words(
        "fneg freeze icmp fcmp phi select alloca load store fence cmpxchg atomicrmw getelementptr extractvalue "
        "insertvalue extractelement insertelement shufflevector va_arg landingpad catchpad cleanuppad"
    )
)
CONSTANT_EXPRESSIONS = (
    BINARY
    | CASTS
    | _words(
        "getelementptr icmp fcmp select fneg extractvalue insertvalue extractelement insertelement shufflevector "
        "splat ptrauth"
    )
)
VALUE_WORDS = CONSTANT_EXPRESSIONS | _words(
    "null undef poison true false zeroinitializer none blockaddress dso_local_equivalent no_cfi asm c"
)
ORDERINGS = _words("unordered monotonic acquire release acq_rel seq_cst syncscope")
LINKAGES = _words(
    "private internal available_externally linkonce weak common appending extern_weak linkonce_odr weak_odr external"
)
LOCAL_LINKAGES = _words("private internal")
MERGEABLE_LINKAGES = _words("linkonce linkonce_odr weak weak_odr common available_externally appending")
REPLACEABLE_LINKAGES = _words("linkonce weak common extern_weak")
CONVENTION_PREFIXES = ("ptx_", "spir_", "amdgpu_", "aarch64_", "riscv_")
