// riffle-fetch: streams a statement's result to standard output.
#include <getopt.h>
#include <malloc.h>
#include <poll.h>
#include <riffle/download.h>
#include <riffle/http.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "lib/chunk/http/document.h"
#include "lib/chunk/http/output.h"

enum { EXIT_USAGE = 2, LINGER_MS = 250, A_DAY_MS = 24 * 60 * 60 * 1000 };

static const char usage[] =
    "Usage: riffle-fetch [OPTION]... [URL]\n"
    "Wait for a statement, and write its result to standard output as one Arrow stream, JSON\n"
    "array or CSV file. If that is a regular file and the fetch fails, what was written is "
    "removed.\n"
    "\n"
    "  --accept-truncated   take a result that the service has cut off at a limit\n"
    "  --raw                write the decoded chunks as they are, and remove nothing\n"
    "  --threads N          downloads at once, and chunks in memory (16)\n"
    "  --memory-mib N       bound on chunks in memory; the next to write may pass it (512)\n"
    "  --attempts N         for each chunk and page of links (5)\n"
    "  --backoff-ms N       the longest pause between attempts (1500)\n"
    "  --retry-after-ms N   the longest Retry-After to honour (5000)\n"
    "  --stall-ms N         silence that counts as a timeout (30000)\n"
    "  --cacert FILE        trust these certificates in place of the system's\n"
    "  --quiet              show no progress on a terminal\n"
    "\n"
    "URL defaults to $RIFFLE_URL. $RIFFLE_TOKEN goes to the API, and never to storage.\n"
    "With RIFFLE_CLOSE_AFTER=N it closes the result after N chunks, for `riffle client`.\n"
    "Exit status: 0 success, 1 the output is incomplete, 2 bad usage.\n";

typedef struct settings {
  rf_http_options http;
  rf_download_options download;
  bool raw;
  bool progress;
  uint32_t close_after;  // UINT32_MAX to read everything
} settings;

typedef struct progress {
  uint64_t began_us;
  uint64_t bytes;
  uint32_t chunks;
} progress;

static uint32_t number(const char *prefix, const char *name, const char *text, uint32_t min,
                       uint32_t max) {
  char *end;
  unsigned long value = strtoul(text, &end, 10);
  if (*text >= '0' && *text <= '9' && !*end && value >= min && value <= max) return (uint32_t)value;
  fprintf(stderr, "riffle-fetch: %s%s takes a number from %u to %u, not '%s'\n", prefix, name, min,
          max, text);
  exit(EXIT_USAGE);
}

__attribute__((noreturn)) static void refuse(const char *why) {
  if (why) fprintf(stderr, "riffle-fetch: %s\n", why);
  fputs("Try 'riffle-fetch --help'.\n", stderr);
  exit(EXIT_USAGE);
}

static void apply_option(settings *s, int letter, const char *name) {
  switch (letter) {
    case 't':
      s->download.threads = number("--", name, optarg, 1, 1024);
      break;
    case 'm':
      s->download.max_bytes = (uint64_t)number("--", name, optarg, 1, 1 << 20) << 20;
      break;
    case 'a':
      s->download.attempts = number("--", name, optarg, 1, 1000);
      break;
    case 'b':
      s->download.max_backoff_ms = number("--", name, optarg, 1, A_DAY_MS);
      break;
    case 'r':
      s->download.max_retry_after_ms = number("--", name, optarg, 1, A_DAY_MS);
      break;
    case 's':
      s->http.stall_ms = number("--", name, optarg, 1, A_DAY_MS);
      break;
    case 'c':
      s->http.ca_file = optarg;
      break;
    case 'T':
      s->http.accept_truncated = true;
      break;
    case 'R':
      s->raw = true;
      break;
    case 'q':
      s->progress = false;
      break;
    case 'h':
      fputs(usage, stdout);
      exit(EXIT_SUCCESS);
    default:
      refuse(NULL);
  }
}

static settings read_settings(int argc, char **argv) {
  static const struct option options[] = {{"threads", required_argument, NULL, 't'},
                                          {"memory-mib", required_argument, NULL, 'm'},
                                          {"attempts", required_argument, NULL, 'a'},
                                          {"backoff-ms", required_argument, NULL, 'b'},
                                          {"retry-after-ms", required_argument, NULL, 'r'},
                                          {"stall-ms", required_argument, NULL, 's'},
                                          {"cacert", required_argument, NULL, 'c'},
                                          {"accept-truncated", no_argument, NULL, 'T'},
                                          {"raw", no_argument, NULL, 'R'},
                                          {"quiet", no_argument, NULL, 'q'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  settings s = {.http = {.url = getenv("RIFFLE_URL"), .token = getenv("RIFFLE_TOKEN")},
                .progress = isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO),
                .close_after = UINT32_MAX};
  for (int letter, at = 0; (letter = getopt_long(argc, argv, "h", options, &at)) != -1;) {
    apply_option(&s, letter, options[at].name);
  }
  if (argc - optind > 1) refuse("give one URL at most");
  if (optind < argc) s.http.url = argv[optind];
  if (!s.http.url || !*s.http.url) refuse("give the statement's URL, or set RIFFLE_URL");
  const char *after = getenv("RIFFLE_CLOSE_AFTER");
  if (after && *after) s.close_after = number("", "RIFFLE_CLOSE_AFTER", after, 0, UINT32_MAX - 1);
  return s;
}

static void show(const progress *p, uint32_t chunk_count) {
  double us = (double)(rf_monotonic_us() - p->began_us + 1);
  fprintf(stderr, "\r%u of %u chunks, %.1f MB, %.1f MB/s\033[K", p->chunks, chunk_count,
          (double)p->bytes / 1e6, (double)p->bytes / us);
}

// Gives false, and fills the error's message, if the output is incomplete.
static bool copy_out(rf_download *download, const rf_transport *transport, const settings *s,
                     progress *p, rf_download_error *error) {
  rf_document document = {.write = rf_output_write};
  bool sound = true;
  while (sound && p->chunks != s->close_after) {
    rf_chunk_data chunk;
    rf_read read = rf_download_read(download, &chunk, error);
    if (!s->raw) document.format = rf_http_describe(transport).format;
    if (read != RF_READ_CHUNK) {
      sound = read == RF_READ_END;
      break;
    }
    sound = rf_document_add(&document, chunk.bytes, chunk.size_bytes, error);
    free(chunk.bytes);
    p->chunks++;
    p->bytes += chunk.size_bytes;
    if (s->progress) show(p, chunk.chunk_count);
  }
  sound = sound && rf_document_end(&document, error);
  rf_document_free(&document);
  return sound;
}

static bool fetch(const rf_transport *transport, const settings *s, rf_download_error *error) {
  progress p = {.began_us = rf_monotonic_us()};
  if (!s->raw) rf_output_make_provisional();
  rf_download *download = rf_download_open(transport, &s->download, error);
  if (!download) return false;
  bool copied = copy_out(download, transport, s, &p, error);
  if (!copied) rf_output_withdraw();
  rf_output_keep();
  if (s->progress && p.chunks > 0) fputc('\n', stderr);
  rf_download_close(download);
  if (copied && s->close_after != UINT32_MAX) {
    fputs("riffle: closed\n", stderr);
    poll(NULL, 0, LINGER_MS);
  }
  rf_download_destroy(download);
  return copied;
}

// Workers allocate chunks and this thread frees them. By default glibc hands each block back to the
// kernel or strands it in one worker's arena, which costs page faults and makes memory creep.
static void reuse_freed_chunks(void) {
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
#endif
}

int main(int argc, char **argv) {
  settings s = read_settings(argc, argv);
  signal(SIGPIPE, SIG_IGN);
  reuse_freed_chunks();
  rf_transport transport;
  rf_download_error error;
  int status;
  bool truncated = false;
  if (rf_http_open(&transport, &s.http, &error)) {
    status = fetch(&transport, &s, &error) ? EXIT_SUCCESS : EXIT_FAILURE;
    truncated = rf_http_describe(&transport).truncated;
    rf_http_close(&transport);
  } else {
    status = error.cause == RF_CAUSE_REJECTED ? EXIT_USAGE : EXIT_FAILURE;
  }
  if (status != EXIT_SUCCESS) fprintf(stderr, "riffle-fetch: %s\n", error.message);
  if (truncated) {
    fputs(s.http.accept_truncated
              ? "riffle-fetch: note: the service truncated this result\n"
              : "riffle-fetch: --accept-truncated takes the part that there is\n",
          stderr);
  }
  return status;
}
