// Prints a variable of a module that was compiled at build time.

#include <cutwater.h>
#include <stdio.h>
#include <string.h>

#include "module_global_ptx.h"

int main(void) {
  cw_module module;
  cw_memory symbol;
  int value;
  if (cw_module_load(module_global_ptx, strlen(module_global_ptx), CW_CURRENT_DEVICE, &module) != CW_OK ||
      cw_module_symbol(module, "my_constant", sizeof value, &symbol) != CW_OK ||
      cw_memory_download(symbol, &value, sizeof value, NULL) != CW_OK) {
    fprintf(stderr, "%s\n", cw_last_error());
    return 1;
  }
  printf("%d\n", value);
  return 0;
}
