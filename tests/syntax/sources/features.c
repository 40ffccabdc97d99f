// Uses no headers, so that it compiles for any target.
typedef float Quad __attribute__((vector_size(16)));
struct Mixed { char tag; long long wide; short pair[3]; long double precise; };
struct __attribute__((packed)) Tight { char tag; int value; };
union Either { double real; char bytes[12]; };
struct Bits { unsigned low : 3, high : 20; };

static const char *const words[] = {"one; \"two\"", "thr%ee @\xc3\xa9\n"};
struct Mixed mixed = {1, -2, {3, 4, 5}, 6.5L};
struct Tight tight = {7, 8};
union Either either = {.bytes = "text"};
short *inner = &mixed.pair[1];
_Thread_local int per_thread;
__attribute__((weak, section("extra"), aligned(32))) int tuned = 3;
extern int report(const char *, ...);

int sum(int count, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, count);
  int total = 0;
  while (count--) total += __builtin_va_arg(rest, int);
  __builtin_va_end(rest);
  return total;
}

struct Mixed copy(struct Mixed given, struct Bits bits, _Complex double z) {
  given.wide += bits.high + (long long)__real__(z * z);
  return given;
}

int interpret(const unsigned char *program) {
  static void *const steps[] = {&&add, &&twice, &&stop};
  int value = 0;
  goto *steps[*program++];
add:
  value += per_thread;
  goto *steps[*program++];
twice:
  value *= 2;
  goto *steps[*program++];
stop:
  return value;
}

int choose(int key, int length) {
  char scratch[length];
  switch (key) {
  case -1: return report(words[length & 1], scratch);
  case 4: case 9: return report("%d", key > length ? key : length);
  case 70: __builtin_unreachable();
  }
  return key && length;
}

int atomics(int *cell, int expected) {
  __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __atomic_store_n(cell, __atomic_load_n(cell, __ATOMIC_ACQUIRE) + 1, __ATOMIC_RELEASE);
  return __atomic_compare_exchange_n(cell, &expected, 0, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

Quad blend(Quad left, Quad right, volatile float *out) {
  *out = -left[2];
  return __builtin_shufflevector(left * right, right, 0, 5, 2, 7);
}

void scale(float *restrict to, const float *restrict from, int count) {
  for (int i = 0; i < count; i++) to[i] = from[i] > 0 ? from[i] * 0.1f : 1e30f;
}

int assembly(int value) {
  __asm__ volatile("" : "+r"(value) : : "memory");
  __asm__ goto("" : : "r"(value) : : out);
  return value;
out:
  return 0;
}
