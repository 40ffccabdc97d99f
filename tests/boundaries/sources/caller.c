// Calls entries through the bridge, and prints each check that fails.
// The test turns the first parameter of each `with_*` function into the transport's env.
#include <ffi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unwind.h>

void irlens_call_with_env(ffi_cif *cif, void *code, void *env, void *result, void **values);

#define CHECK(condition) ((condition) || printf("failed: %s\n", #condition))
#define BOTH(result, name, body, ...) \
  result with_##name(long *env, __VA_ARGS__) { long bias = *env; body } \
  result plain_##name(__VA_ARGS__) { long bias = 0; body }
#define LIST(...) __VA_ARGS__

typedef struct { long whole; double part; } Small;
typedef struct { long words[5]; } Large;
static ffi_type *const L = &ffi_type_slong, *const D = &ffi_type_double;
static ffi_type small = {0, 0, FFI_TYPE_STRUCT, (ffi_type *[]){&ffi_type_slong, &ffi_type_double, 0}};
static ffi_type large = {0, 0, FFI_TYPE_STRUCT, (ffi_type *[]){L, L, L, L, L, 0}};

long with_nothing(long *env) { return *env + 1; }
long plain_nothing(void) { return 1; }
BOTH(long, stack, return bias + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;,
     long a, long b, long c, long d, long e, long f, long g, long h, long i, long j)
BOTH(double, floats, return bias + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;,
     double a, double b, double c, double d, double e, double f, double g, double h, double i, float j)
BOTH(Small, small, return LIST((Small){s.whole + bias, s.part * 2});, Small s)
BOTH(Large, large, l.words[0] += bias; l.words[4] += extra; return l;, Large l, long extra)
BOTH(double, variadic, va_list list; va_start(list, count); double sum = bias;
     while (count--) { sum += va_arg(list, long); sum += va_arg(list, double); } va_end(list); return sum;, long count, ...)

static void call(void *code, long *env, ffi_type *returns, void *result, int count, ffi_type **types, void **values) {
  ffi_cif cif;
  CHECK(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, count, returns, types) == FFI_OK);
  irlens_call_with_env(&cif, code, env, result, values);
}

static long call_unary(void *code, long *env, long argument) {
  long result;
  call(code, env, L, &result, 1, (ffi_type *[]){L}, (void *[]){&argument});
  return result;
}

long with_nested(long *env, long depth) {
  long inner = *env + 1;
  return depth ? call_unary(with_nested, &inner, depth - 1) + *env : 0;
}

static jmp_buf escape;
long with_jump(long *env, long unused) { longjmp(escape, *env); }
long with_catch(long *env, long unused) {
  long thrown = 1;
  if (!setjmp(escape)) call_unary(with_jump, &thrown, 0);
  return *env;
}

int main(void);
static _Unwind_Reason_Code find_main(struct _Unwind_Context *frame, void *found) {
  *(long *)found |= _Unwind_GetRegionStart(frame) == (_Unwind_Ptr)main;
  return _URC_NO_REASON;
}
long with_backtrace(long *env, long found) {
  _Unwind_Backtrace(find_main, &found);
  return found;
}

static void *spin(void *env) {
  for (int turn = 0; turn < 2000; turn++) CHECK(call_unary(with_nested, env, 2) == 2 * *(long *)env + 1);
  return 0;
}

static void every_shape(long *env) {
#define ENTRY(name) (env ? (void *)with_##name : (void *)plain_##name), env
  long bias = env ? *env : 0, whole, n[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  double real, x[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  float last = 10;
  call(ENTRY(nothing), L, &whole, 0, 0, 0);
  CHECK(whole == bias + 1);
  call(ENTRY(stack), L, &whole, 10, (ffi_type *[]){L, L, L, L, L, L, L, L, L, L},
       (void *[]){n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9});
  CHECK(whole == bias + 385);
  call(ENTRY(floats), D, &real, 10, (ffi_type *[]){D, D, D, D, D, D, D, D, D, &ffi_type_float},
       (void *[]){x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8, &last});
  CHECK(real == bias + 385);
  Small s = {3, 1.5}, t;
  call(ENTRY(small), &small, &t, 1, (ffi_type *[]){&small}, (void *[]){&s});
  CHECK(t.whole == bias + 3 && t.part == 3);
  Large l = {{1, 2, 3, 4, 5}}, m;
  call(ENTRY(large), &large, &m, 2, (ffi_type *[]){&large, L}, (void *[]){&l, n + 6});
  CHECK(m.words[0] == bias + 1 && m.words[2] == 3 && m.words[4] == 12);
  ffi_cif cif;
  ffi_type *types[] = {L, L, D, L, D};
  CHECK(ffi_prep_cif_var(&cif, FFI_DEFAULT_ABI, 1, 5, D, types) == FFI_OK);
  irlens_call_with_env(&cif, ENTRY(variadic), &real, (void *[]){n + 1, n + 2, x + 3, n + 4, x + 5});
  CHECK(real == bias + 18);
}

int main(void) {
  long envs[] = {1000, 2000, 3000, 4000};
  every_shape(0);
  every_shape(envs);
  CHECK(call_unary(with_nested, envs, 4) == 4006);
  CHECK(call_unary(with_catch, envs, 0) == 1000);
  CHECK(call_unary(with_backtrace, envs, 0));
  pthread_t threads[4];
  for (int at = 0; at < 4; at++) pthread_create(threads + at, 0, spin, envs + at);
  for (int at = 0; at < 4; at++) pthread_join(threads[at], 0);
  puts("done");
}
