// Adds two arrays and squares the sum, in one kernel, through the C interface.

#include <cutwater.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cw_status status) {
  if (status == CW_OK) return;
  fprintf(stderr, "%s: %s\n", cw_status_name(status), cw_last_error());
  exit(1);
}

int main(void) {
  double values[1000] = {10, 10, 10, 10, 10};
  const int64_t shape[] = {1000};

  cw_array a, b, sum, square;
  check(cw_array_upload(values, sizeof values, CW_FLOAT64, shape, 1, NULL, &a));
  check(cw_array_upload(values, sizeof values, CW_FLOAT64, shape, 1, NULL, &b));
  check(cw_array_apply(CW_OP_add, (cw_value[]){cw_value_array(a), cw_value_array(b)}, 2, &sum));
  check(cw_array_apply(CW_OP_pow, (cw_value[]){cw_value_array(sum), cw_value_integer(2)}, 2, &square));

  // A deferred result keeps what it needs.
  check(cw_array_release(a));
  check(cw_array_release(b));
  check(cw_array_release(sum));

  check(cw_array_download(square, values, sizeof values));
  check(cw_array_release(square));
  printf("%g %g %g %g %g\n", values[0], values[1], values[2], values[3], values[4]);
  return 0;
}
