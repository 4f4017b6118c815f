#include "callbacks.h"
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

extern char **environ;
Bool is_environ(void *address) { return address == &environ; }
void bump(void) { counter++; }

Bool check_scalars(void) {
  return mix(-3, 65000, 200, 2, 0.5f, 0.25, 1, 2, 3, 1LL << 40) == 65203.75 + (1LL << 40) &&
         negative(5) == -5 && odd(3) == 1 && odd(4) == 0;
}

Bool check_objects(char *text, double *reals, Int64 *cell) {
  char *loud = shout(text);
  reals[1] = 5;
  *cell = 7;
  twice(reals, cell);
  reals[1] += 1;
  return strcmp(loud, "N12") == 0 && memcmp(text, "n12", 3) == 0 && reals[0] == 2;
}

void *same(void *object) { return object; }

Int64 through_c(Int64 depth) { return nested(depth); }

static void *call_fib(void *n) { return (void *)fib((Int64)n); }

/* Calls from this thread and from `count` others at once. */
Int64 from_threads(Int64 count, Int64 n) {
  pthread_t threads[8];
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, call_fib, (void *)n);
  Int64 sum = fib(n);
  for (int i = 0; i < count; i++) {
    void *result;
    pthread_join(threads[i], &result);
    sum += (Int64)result;
  }
  return sum;
}

static atomic_int released;
void release(void) { released = 1; }

void fill_later(char *bytes, Int64 count) {
  while (!released) usleep(100);
  memset(bytes, 7, count);
}
