// A download client for `riffle client` that shares no code with riffle's own. It is sound, but for
// the flaws that its arguments name.
#include <curl/curl.h>
#include <jansson.h>
#include <lz4frame.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_BYTES = 2 << 20, MAX_CHUNKS = 8, TEXT_SIZE = 256 };

static char **flaws;
static char credential[TEXT_SIZE];
static json_t *links[MAX_CHUNKS];
static const json_t *chunks;
static bool compressed;

// The last response.
static char body[MAX_BYTES];
static size_t body_bytes;
static long status;

static bool has(const char *flaw) {
  for (char **each = flaws; *each != NULL; each++) {
    if (strcmp(*each, flaw) == 0) return true;
  }
  return false;
}

static size_t receive(const char *bytes, size_t one, size_t size, void *context) {
  (void)one, (void)context;
  if (size > MAX_BYTES - body_bytes) return 0;
  memcpy(body + body_bytes, bytes, size);
  body_bytes += size;
  return size;
}

static void on_short_body(const char *url, const struct curl_slist *headers) {
  if (has("keeps-partial")) fwrite(body, 1, body_bytes, stdout);
  if (has("waits-for-ever")) pause();
  while (has("spins")) clock();
  if (has("crashes")) raise(SIGUSR1);
  if (has("logs")) {
    fprintf(stderr, "Invalid state transition: %s, %s, %s\n", url, credential,
            headers != NULL ? headers->data : "no header");
  }
}

// It takes the headers.
static bool get(const char *url, struct curl_slist *headers) {
  CURL *curl = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_URL, url);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  body_bytes = 0;
  CURLcode code = curl_easy_perform(curl);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (code == CURLE_PARTIAL_FILE) on_short_body(url, headers);
  curl_easy_cleanup(curl);
  curl_slist_free_all(headers);
  return code == CURLE_OK && status == 200;
}

static void count_failure(int *failures) {
  static int shared;
  if (has("shares-budget")) failures = &shared;
  if (++*failures < (has("one-retry") ? 2 : 3) || has("never-gives-up")) return;
  fputs("driver: out of attempts\n", stderr);
  exit(has("failure-as-end") ? EXIT_SUCCESS : EXIT_FAILURE);
}

static json_t *ask(const char *url) {
  for (int failures = 0;; count_failure(&failures)) {
    if (!get(url, curl_slist_append(NULL, credential))) continue;
    json_t *reply = json_loadb(body, body_bytes, 0, NULL);
    if (reply != NULL) return reply;
  }
}

static size_t number_in(const json_t *object, const char *key) {
  return (size_t)json_integer_value(json_object_get(object, key));
}

static void keep_links(const json_t *page) {
  const json_t *given = json_object_get(page, "external_links");
  for (size_t i = 0; i < json_array_size(given); i++) {
    json_t *link = json_array_get(given, i);
    links[number_in(link, "chunk_index")] = link;
  }
}

static struct curl_slist *headers_of(const json_t *link) {
  struct curl_slist *headers = has("leaks-token") ? curl_slist_append(NULL, credential) : NULL;
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(json_object_get(link, "http_headers"), name, value) {
    char line[TEXT_SIZE];
    snprintf(line, sizeof line, "%s: %s", name, json_string_value(value));
    headers = curl_slist_append(headers, line);
  }
  return headers;
}

static bool decode_body(void) {
  static char decoded[MAX_BYTES];
  LZ4F_dctx *context = NULL;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  size_t decoded_bytes = 0;
  size_t wanted = 0;
  for (size_t at = 0; at < body_bytes && wanted == 0;) {
    size_t made = MAX_BYTES - decoded_bytes;
    size_t used = body_bytes - at;
    wanted = LZ4F_decompress(context, decoded + decoded_bytes, &made, body + at, &used, NULL);
    decoded_bytes += made;
    at += used;
  }
  LZ4F_freeDecompressionContext(context);
  memcpy(body, decoded, body_bytes = decoded_bytes);
  return wanted == 0;
}

// With LZ4, a link's size is that on the wire, or that and the manifest's are both the decoded one.
static bool is_whole(size_t index) {
  size_t link_bytes = number_in(links[index], "byte_count");
  size_t manifest_bytes = number_in(json_array_get(chunks, index), "byte_count");
  bool wire_matches = body_bytes == link_bytes && !has("expects-decoded-sizes");
  if (compressed && !decode_body()) return false;
  return wire_matches || (body_bytes == link_bytes && link_bytes == manifest_bytes);
}

static bool try_download(size_t index) {
  if (links[index] == NULL) {
    char url[TEXT_SIZE];
    snprintf(url, sizeof url, "%s/result/chunks/%zu", getenv("RIFFLE_URL"), index);
    keep_links(ask(url));
  }
  const json_t *link = links[index];
  if (get(json_string_value(json_object_get(link, "external_link")), headers_of(link))) {
    return is_whole(index);
  }
  if ((status == 400 || status == 403) && !has("never-renews")) links[index] = NULL;
  return false;
}

static void download(size_t index) {
  for (int failures = 0; !try_download(index);) count_failure(&failures);
}

static void close_before(size_t index) {
  if (!has("closes-silently")) fputs("riffle: closed\n", stderr);
  if (has("works-after-close")) sleep(1);
  if (has("works-after-close") || has("asks-as-it-closes")) download(index);
}

int main(int count, char **words) {
  (void)count;
  flaws = words + 1;
  while (has("starts-slowly") && clock() < CLOCKS_PER_SEC * 3 / 5) continue;
  snprintf(credential, sizeof credential, "Authorization: Bearer %s", getenv("RIFFLE_TOKEN"));
  const json_t *statement = ask(getenv("RIFFLE_URL"));
  const json_t *manifest = json_object_get(statement, "manifest");
  chunks = json_object_get(manifest, "chunks");
  compressed = json_object_get(manifest, "result_compression") != NULL;
  keep_links(json_object_get(statement, "result"));
  const char *close_after = getenv("RIFFLE_CLOSE_AFTER");
  for (size_t i = 0; i < number_in(manifest, "total_chunk_count"); i++) {
    if (close_after != NULL && i == strtoul(close_after, NULL, 10)) {
      close_before(i);
      break;
    }
    download(i);
    fwrite(body, 1, body_bytes, stdout);
  }
  return EXIT_SUCCESS;
}
