#include "squares.h"
#include "sums.h"
#include <pthread.h>
#include <stdio.h>

Int64 squares_secret(void);

static void *work(void *unused) {
  Int64 total = 0, numbers[] = {1, 2, 3};
  for (int round = 0; round < 20; round++) total += sums_fib(18) + squares_sum(numbers, 3);
  return (void *)total;
}

int main(void) {
  const char *arguments[] = {"host", "@mpl", "procs", "3", "--", "one"};
  sums_open(6, arguments);
  /* The other library opens on its first call, which several threads make at once. */
  pthread_t threads[6];
  for (int i = 0; i < 6; i++) pthread_create(&threads[i], NULL, work, NULL);
  long total = 0;
  for (int i = 0; i < 6; i++) {
    void *result;
    pthread_join(threads[i], &result);
    total += (long)result;
  }
  printf("%ld %s %ld %ld\n", total, (char *)sums_text(2), sums_arguments(), squares_secret());
  fflush(stdout);
  sums_close();
  squares_close();
}
