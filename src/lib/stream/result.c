#include "lib/stream/result.h"

#include <errno.h>

#include "lib/stream/error.h"

rf_result rf_result_value(void *data, void (*drop)(void *data)) {
  return (rf_result){.kind = RF_RESULT_VALUE, .value = {data, drop}};
}

rf_result rf_result_end(void) {
  return (rf_result){.kind = RF_RESULT_END};
}

rf_result rf_result_error(rf_error *error) {
  return (rf_result){.kind = RF_RESULT_ERROR, .error = error ? error : rf_error_missing()};
}

static bool is_consistent(rf_result result) {
  if (result.kind == RF_RESULT_VALUE) return !result.error;
  if (result.value.data || result.value.drop) return false;
  return result.kind == (result.error ? RF_RESULT_ERROR : RF_RESULT_END);
}

rf_result rf_result_checked(rf_result result) {
  if (is_consistent(result)) return result;
  rf_result_drop(rf_result_value(result.value.data, result.value.drop));
  if (result.error || result.kind == RF_RESULT_ERROR) return rf_result_error(result.error);
  return rf_result_error(rf_error_new(EINVAL, "a result's kind does not match what it holds"));
}

void rf_result_drop(rf_result result) {
  if (result.value.drop) result.value.drop(result.value.data);
  rf_error_release(result.error);
}
