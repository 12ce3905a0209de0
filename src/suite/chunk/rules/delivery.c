#include "suite/chunk/rules/delivery.h"

#include <string.h>

#include "worker/harness/harness.h"

#define MESSAGE_OF(error) (int)sizeof(error)->message, (error)->message

uint32_t rf_delivery_next_chunk(const rf_delivery *d) {
  uint32_t chunk = d->chunk;
  while (chunk < d->truth->chunk_count && d->truth->sizes_bytes[chunk] == 0) chunk++;
  return chunk;
}

static void report_difference(rf_delivery *d, const uint8_t *got, const uint8_t *expected) {
  uint32_t at = 0;
  while (got[at] == expected[at]) at++;
  rf_fail("data-wrong", "Chunk %u differs from the truth at byte %u.", d->chunk, d->offset + at);
  d->wrong = true;
}

// Follows the truth to the end of the chunk or of the bytes, and gives how far that was.
static size_t compare_within_chunk(rf_delivery *d, const uint8_t *bytes, size_t size_bytes) {
  uint32_t left = d->truth->sizes_bytes[d->chunk] - d->offset;
  uint32_t step = size_bytes < left ? (uint32_t)size_bytes : left;
  const uint8_t *expected = d->truth->bytes[d->chunk] + d->offset;
  if (memcmp(bytes, expected, step) != 0) report_difference(d, bytes, expected);
  d->offset = step == left ? 0 : d->offset + step;
  d->chunk += step == left;
  return step;
}

static void note_data(rf_delivery *d, const uint8_t *bytes, size_t size_bytes) {
  if (size_bytes > 0 && !bytes) {
    rf_fail("data-wrong", "A read gave %zu bytes at a null pointer.", size_bytes);
    d->wrong = true;
  } else if (size_bytes == 0 && ++d->empty_reads > d->truth->chunk_count) {
    rf_fail("data-wrong", "The consumer got more empty chunks than the result has chunks.");
    d->wrong = true;
  }
  for (size_t at = 0; at < size_bytes && !d->wrong;) {
    d->chunk = rf_delivery_next_chunk(d);
    if (d->chunk < d->truth->chunk_count) {
      at += compare_within_chunk(d, bytes + at, size_bytes - at);
    } else {
      rf_fail("data-wrong", "The consumer got %zu bytes past the last chunk.", size_bytes - at);
      d->wrong = true;
    }
  }
}

static void note_end(rf_delivery *d) {
  uint32_t chunk = rf_delivery_next_chunk(d);
  rf_request_name lost;
  if (chunk < d->truth->chunk_count) {
    rf_fail("data-truncated",
            "The stream ended normally, but chunk %u of %u had given only %u of its %u bytes.",
            chunk, d->truth->chunk_count, d->offset, d->truth->sizes_bytes[chunk]);
  } else if (rf_attempts_never_came(d->attempts, &lost)) {
    rf_fail("error-lost", "Every attempt at %s failed, but the consumer saw only the end.",
            lost.text);
  }
  d->ended = true;
}

static void expect_quotation(const rf_delivery *d, const rf_download_error *error) {
  const char *words = d->quotes_cause ? rf_attempts_unquoted(d->attempts, error) : NULL;
  if (!words) return;
  rf_fail("error-lost", "The error \"%.*s\" leaves out its cause's own words, \"%s\".",
          MESSAGE_OF(error), words);
}

static void note_error(rf_delivery *d, const rf_download_error *error) {
  d->failed = true;
  if (d->starved && error->cause == RF_CAUSE_RESOURCES) return;
  if (d->closing && error->cause == RF_CAUSE_INTERRUPTED) return;
  uint32_t last_chunk = d->fails_in_order ? rf_delivery_next_chunk(d) : UINT32_MAX;
  if (rf_attempts_used_up(d->attempts, last_chunk, error)) {
    expect_quotation(d, error);
  } else if (!rf_attempts_used_up(d->attempts, last_chunk, NULL) &&
             rf_attempts_used_up(d->attempts, UINT32_MAX, error)) {
    rf_fail("needless-failure", "The error \"%.*s\" came ahead of chunk %u, which had not failed.",
            MESSAGE_OF(error), last_chunk);
  } else if (d->starved || rf_attempts_used_up(d->attempts, UINT32_MAX, NULL)) {
    rf_fail("error-invented", "The error \"%.*s\" has none of the causes that ended the download.",
            MESSAGE_OF(error));
  } else if (d->closing && error->cause == RF_CAUSE_NONE) {
    rf_fail("illegal-transition", "A lost race with close surfaced as the failure \"%.*s\".",
            MESSAGE_OF(error));
  } else {
    rf_fail("needless-failure",
            "The stream failed with \"%.*s\", though nothing had used up its %u attempts.",
            MESSAGE_OF(error), d->attempts->budget);
  }
}

static void note_after_error(rf_read read) {
  if (read == RF_READ_ERROR) {
    rf_fail("error-repeated", "The consumer got a second error.");
  } else if (read != RF_READ_FAILED) {
    rf_fail("error-lost", "A read after the error gave %s, not that the stream had failed.",
            read == RF_READ_END ? "the end" : "data");
  }
}

void rf_delivery_note(rf_delivery *d, rf_read read, const rf_chunk_data *data,
                      const rf_download_error *error) {
  if (read == RF_READ_CLOSED) {
    if (!d->closing) rf_fail("needless-failure", "A read said closed, though nobody had closed.");
  } else if (d->failed) {
    note_after_error(read);
  } else if (read == RF_READ_CHUNK) {
    note_data(d, data->bytes, data->size_bytes);
  } else if (read == RF_READ_END) {
    note_end(d);
  } else if (read == RF_READ_FAILED) {
    rf_fail("error-lost", "A read said that the stream had failed, but none had given the error.");
  } else if (d->ended) {
    rf_fail("error-lost", "The error \"%.*s\" came only after the end.", MESSAGE_OF(error));
  } else {
    note_error(d, error);
  }
}
