/* The part of LLGo's runtime that the test programs call. It uses no libc, so it runs on every target. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RUNTIME(type, name, ...) \
  type name(__VA_ARGS__) __asm__("github.com/goplus/llgo/runtime/internal/runtime." #name); \
  type name(__VA_ARGS__)

/* running.py supplies these for each target. */
void host_write(size_t descriptor, const char *bytes, size_t count);
void host_exit(size_t status);

/* Lowered wasm passes a string or an interface by address. Everywhere else it arrives as two words. */
#ifdef INDIRECT
#define TWO(name) size_t *name
#define FIRST(name) name[0]
#define SECOND(name) name[1]
#else
#define TWO(name) size_t name##0, size_t name##1
#define FIRST(name) name##0
#define SECOND(name) name##1
#endif

static void fail_if(bool failed) {
  if (failed) host_write(1, "panic\n", 6), host_exit(2);
}

void *memset(void *target, int value, size_t count) {
  for (volatile char *at = target; count--;) *at++ = value;
  return target;
}

void *memcpy(void *target, const void *source, size_t count) {
  while (count--) ((volatile char *)target)[count] = ((const char *)source)[count];
  return target;
}

#ifdef __arm__
#define CLEAR(name) void name(void *target, size_t count) { memset(target, 0, count); }
CLEAR(__aeabi_memclr) CLEAR(__aeabi_memclr4) CLEAR(__aeabi_memclr8)
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
#endif

/* Subtracts instead of dividing, since 32-bit targets would need a helper for that. */
static void write_decimal(uint64_t value) {
  if (value >= 10) {
    uint64_t rest = value, tens = 0;
    for (int bit = 60; bit >= 0; bit--)
      if (rest >> bit >= 10) rest -= UINT64_C(10) << bit, tens |= UINT64_C(1) << bit;
    write_decimal(tens);
    value = rest;
  }
  host_write(1, &"0123456789"[value], 1);
}

RUNTIME(void, PrintInt, int64_t value) {
  host_write(1, "-", value < 0);
  write_decimal(value < 0 ? 0 - (uint64_t)value : value);
}
RUNTIME(void, PrintString, TWO(text)) { host_write(1, (char *)FIRST(text), SECOND(text)); }
RUNTIME(void, PrintByte, int byte) { host_write(1, &(char){byte}, 1); }
RUNTIME(void, PrintBool, int truth) { host_write(1, truth & 1 ? "true" : "false", truth & 1 ? 4 : 5); }

enum { HEAP = 1 << 22 };
static _Alignas(16) char heap[HEAP];
static size_t heap_top;

/* Junk stands after every block and in every unzeroed one, so that a wrong size or offset shows. */
RUNTIME(void *, AllocU, size_t size) {
  size_t taken = (size | 15) + 1;
  fail_if(heap_top + taken > HEAP);
  heap_top += taken;
  return memset(heap + heap_top - taken, 0x5B, taken);
}
RUNTIME(void *, AllocZ, size_t size) { return memset(AllocU(size), 0, size); }
RUNTIME(void *, AllocRoot, size_t size) { return AllocU(size); }
RUNTIME(void, FreeRoot, void *block) {}

/* Descriptors, as words: a type is eight of them and eight bytes, and a string is two. */
#define TYPE_WORDS (8 + 8 / sizeof(size_t))
enum { METHOD_WORDS = 5, METHOD_ENTRY = 3, WANTED_WORDS = 3 };

static bool same_name(const size_t *left, const size_t *right) {
  size_t count = left[1];
  if (count != right[1]) return false;
  while (count && ((char *)left[0])[count - 1] == ((char *)right[0])[count - 1]) count--;
  return !count;
}

/* The programs put only pointer types in interfaces. Such a type's methods follow its element and a header. */
RUNTIME(size_t *, NewItab, size_t *interface, size_t *type) {
  size_t *wanted = (size_t *)interface[TYPE_WORDS + 2], count = interface[TYPE_WORDS + 3];
  size_t *header = type + TYPE_WORDS + 1, *itab = AllocZ((3 + count) * sizeof(size_t));
  size_t *methods = (size_t *)((char *)header + ((uint32_t *)(header + 2))[1]);
  itab[1] = (size_t)type;
  for (size_t slot = 0; slot < count; slot++) {
    size_t *method = methods;
    while (!same_name(method, wanted + slot * WANTED_WORDS)) method += METHOD_WORDS;
    itab[3 + slot] = method[METHOD_ENTRY];
  }
  return itab;
}
RUNTIME(size_t, IfacePtrData, TWO(value)) { return fail_if(!FIRST(value)), SECOND(value); }
RUNTIME(size_t, IfaceType, TWO(value)) { return FIRST(value) ? ((size_t *)FIRST(value))[1] : 0; }

RUNTIME(void, AssertNilDeref, int is_nil) { fail_if(is_nil & 1); }
RUNTIME(void *, AssertNilDerefPtr, void *pointer) { return fail_if(!pointer), pointer; }
RUNTIME(void, CheckIndexRange, int outside, int64_t index, int is_signed, size_t length) { fail_if(outside & 1); }
RUNTIME(void, PanicWrapNilPointer, int is_nil, TWO(type), TWO(method)) { fail_if(is_nil & 1); }
RUNTIME(void, PanicTypeAssert, void *type, TWO(wanted), TWO(method)) { fail_if(true); }

/* Nothing recovers, so a defer frame is never looked up or jumped to. A goroutine runs at once. */
RUNTIME(void *, GetThreadDefer, void) { return NULL; }
RUNTIME(void, SetThreadDefer, void *frame) {}
RUNTIME(void, FreeDeferNode, void *record) {}
RUNTIME(void, Rethrow, void *frame) {}
RUNTIME(void, NewProc, void *(*routine)(void *), void *record, size_t stack) { routine(record); }
int setjmp(void *buffer) { return 0; }
int sigsetjmp(void *buffer, int mask) { return 0; }
int __sigsetjmp(void *buffer, int mask) { return 0; }
int sched_yield(void) { return 0; }

#define NEVER_CALLED(name, ...) RUNTIME(int, name, __VA_ARGS__) { return fail_if(true), 0; }
NEVER_CALLED(memequal8, void *a, void *b) NEVER_CALLED(memequal32, void *a, void *b)
NEVER_CALLED(memequal64, void *a, void *b) NEVER_CALLED(memequalptr, void *a, void *b)
NEVER_CALLED(interequal, void *a, void *b) NEVER_CALLED(structequal, void *type, void *a, void *b)

int abs(int value) { return value < 0 ? -value : value; }

void qsort(int *values, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  for (int *end = values + count; values < end; values++)
    for (int *other = values + 1, kept; other < end; other++)
      if (compare(other, values) < 0) kept = *values, *values = *other, *other = kept;
}

void package_init(void) __asm__("main.init"), package_main(void) __asm__("main.main");

#if defined(__x86_64__) || defined(__i386__)
__attribute__((force_align_arg_pointer))
#endif
void _start(void) { package_init(), package_main(), host_exit(0); }
