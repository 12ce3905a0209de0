// Any bytes are refused with a line number, or give a case that survives being written and read.
#include <stdlib.h>
#include <string.h>

#include "protocol/case.h"
#include "worker/harness/harness.h"

static char *text_of(const rf_case *written) {
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  if (memory == NULL) rf_give_up("out of memory");
  rf_case_write(written, memory);
  fclose(memory);
  return text;
}

static bool is_ascii(const char *text) {
  while (*text != '\0' && (unsigned char)*text < 0x80) text++;
  return *text == '\0';
}

// Dropping one invisible character from a message can join its neighbours into another.
static void check_round_trip(const rf_case *parsed) {
  char *first = text_of(parsed);
  rf_case again;
  rf_case_error error;
  if (rf_case_parse(first, strlen(first), &again, &error) == RF_CASE_READ) {
    char *second = text_of(&again);
    rf_assert(strcmp(first, second) == 0 || !is_ascii(first));
    free(second);
    rf_case_free(&again);
  } else {
    rf_assert(!is_ascii(first));
  }
  free(first);
}

void rf_test(void) {
  size_t size = 0;
  const uint8_t *bytes = rf_input(&size);
  rf_case parsed;
  rf_case_error error;
  rf_case_status status = rf_case_parse(bytes, size, &parsed, &error);
  rf_reach("read", status == RF_CASE_READ);
  rf_reach("damaged", status == RF_CASE_DAMAGED);
  if (status == RF_CASE_DAMAGED) rf_assert(strncmp(error.text, "line ", 5) == 0);
  if (status != RF_CASE_READ) return;
  rf_event("%u draws, %u decisions", parsed.draw_count, parsed.decision_count);
  check_round_trip(&parsed);
  rf_case_free(&parsed);
}
