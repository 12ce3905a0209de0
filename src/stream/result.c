#include <riffle/stream.h>

rf_result rf_result_value(void *data, void (*drop)(void *data)) {
  return (rf_result){.kind = RF_RESULT_VALUE, .value = {data, drop}};
}

rf_result rf_result_end(void) {
  return (rf_result){.kind = RF_RESULT_END};
}

rf_result rf_result_error(rf_error *error) {
  return (rf_result){.kind = RF_RESULT_ERROR, .error = error};
}

void rf_result_drop(rf_result result) {
  if (result.value.drop) result.value.drop(result.value.data);
  rf_error_release(result.error);
}
