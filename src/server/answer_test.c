// What the API and storage answer. A request is a string here, and its answer never meets a socket:
// this file stands in for wire.c, and for libmicrohttpd's view of a request.
#include <criterion/criterion.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "server/state.h"

struct MHD_Connection {
  const char *names[8], *values[8];  // the first is a header, and the rest are the query
};

static rf_server *server;
static char answer[8192], bearer[64];
static size_t answer_bytes;

static enum MHD_ValueKind kind_at(size_t place) {
  return place == 0 ? MHD_HEADER_KIND : MHD_GET_ARGUMENT_KIND;
}

const char *MHD_lookup_connection_value(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                                        const char *key) {
  for (size_t i = 0; connection->names[i] != NULL; i++) {
    if (kind == kind_at(i) && strcmp(connection->names[i], key) == 0) return connection->values[i];
  }
  return NULL;
}

int MHD_get_connection_values(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                              MHD_KeyValueIterator iterator, void *iterator_cls) {
  for (size_t i = 0; connection->names[i] != NULL; i++) {
    if (kind == kind_at(i))
      iterator(iterator_cls, kind, connection->names[i], connection->values[i]);
  }
  return 0;
}

bool rf_call_send(rf_call *call, rf_body body, const char *content_type) {
  (void)call, (void)content_type;
  cr_assert_lt(body.size_bytes, sizeof answer);
  answer_bytes = body.size_bytes;
  *(char *)mempcpy(answer, body.bytes, body.size_bytes) = '\0';
  if (body.owned) free(body.bytes);
  return true;
}

static void start(rf_plan plan, rf_server_options options) {
  for (uint32_t i = 0; i < plan.chunk_count; i++) plan.chunks[i].size_bytes = 100 * (i + 1);
  options.plan = &plan;
  server = rf_server_start(&options);
  cr_assert_not_null(server);
  snprintf(bearer, sizeof bearer, "Bearer %s", rf_server_token(server));
}

static void stop(void) {
  rf_server_stop(server);
}

TestSuite(answer, .fini = stop, .timeout = 60);

static rf_exchange ask(const rf_port *port, const char *url, const char *name, const char *value) {
  struct MHD_Connection connection = {{name}, {value}};
  char copy[256], *query = copy;
  snprintf(copy, sizeof copy, "%s", url[0] == '/' ? url : strstr(url, RF_STORAGE_PATH));
  const char *path = strsep(&query, "?");
  for (size_t i = 1; query != NULL; i++) {
    connection.names[i] = strsep(&query, "=");
    connection.values[i] = strsep(&query, "&");
  }
  rf_call call = {.server = server, .connection = &connection, .method = "GET", .path = path};
  cr_assert(port->answer(&call));
  return call.exchange;
}

static json_t *ask_api(const char *path) {
  ask(&server->api, path, "Authorization", bearer);
  return json_loads(answer, 0, NULL);
}

static rf_exchange ask_storage(const char *url) {
  return ask(&server->storage, url, "Accept", "*/*");
}

typedef struct {
  char url[256];
  size_t size_bytes;
} given_link;

static given_link new_link(void) {
  given_link link;
  const char *url = NULL;
  json_int_t size_bytes = 0;
  json_t *page = ask_api(RF_PAGE_PATH "0");
  cr_assert_eq(json_unpack(page, "{s:[{s:s,s:I}]}", "external_links", "external_link", &url,
                           "byte_count", &size_bytes),
               0);
  RF_SET_TEXT(link.url, url);
  link.size_bytes = (size_t)size_bytes;
  json_decref(page);
  return link;
}

static const rf_plan one_chunk = {.chunk_count = 1, .links_per_page = 1};

Test(answer, following_the_pages_gives_each_chunk_once_with_its_rows_in_place) {
  start((rf_plan){.chunk_count = 5, .links_per_page = 2}, (rf_server_options){0});
  char next[RF_URL_SIZE] = RF_PAGE_PATH "0";
  json_int_t chunks = 0, rows = 0, pages = 0;
  for (; next[0] != '\0'; pages++) {
    json_t *page = ask_api(next), *links = json_object_get(page, "external_links");
    for (size_t i = 0; i < json_array_size(links); i++) {
      json_int_t index = 0, offset = 0, count = 0;
      const char *url = "", *after = "";
      json_unpack(json_array_get(links, i), "{s:I,s:I,s:I,s:s,s?s}", "chunk_index", &index,
                  "row_offset", &offset, "row_count", &count, "external_link", &url,
                  "next_chunk_internal_link", &after);
      cr_assert(index == chunks++ && offset == rows && ask_storage(url).status == 200);
      cr_assert(answer[0] == 'a' + index && answer_bytes == 10 * (size_t)count);
      rows += count;
      RF_SET_TEXT(next, after);
    }
    json_decref(page);
  }
  cr_expect(chunks == 5 && pages == 3 && rows == 150);
}

Test(answer, lz4_sizes_come_in_each_of_the_three_shapes) {
  rf_plan plan = {.chunk_count = 1, .links_per_page = 1, .lz4 = true, .chunks[0].frames = 2};
  for (rf_sizes sizes = RF_SIZES_DECODED; sizes <= RF_SIZES_WIRE; sizes++) {
    if (server != NULL) stop();
    start(plan, (rf_server_options){.sizes = sizes});
    json_t *statement = ask_api(RF_STATEMENT_PATH);
    json_int_t total_bytes = 0;
    json_unpack(statement, "{s:{s:I}}", "manifest", "total_byte_count", &total_bytes);
    json_decref(statement);
    given_link link = new_link();
    cr_assert(ask_storage(link.url).status == 200 && answer_bytes != 100);
    cr_expect_eq(link.size_bytes, sizes == RF_SIZES_DECODED ? 100 : answer_bytes);
    cr_expect_eq((size_t)total_bytes, sizes == RF_SIZES_WIRE ? answer_bytes : 100);
  }
}

Test(answer, the_api_wants_its_token_and_storage_tells_when_it_is_sent_one) {
  start(one_chunk, (rf_server_options){0});
  cr_expect_eq(ask(&server->api, RF_STATEMENT_PATH, "Accept", bearer).status, 401);
  cr_expect_eq(ask(&server->api, RF_STATEMENT_PATH, "Authorization", "Bearer x").status, 401);
  cr_expect_eq(ask(&server->api, RF_PAGE_PATH "1", "Authorization", bearer).status, 404);
  given_link link = new_link();
  cr_expect_not(ask_storage(link.url).leaks_token);
  cr_expect(ask(&server->storage, link.url, "authorization", "Basic x").leaks_token);
  cr_expect(ask(&server->storage, link.url, "Cookie", bearer).leaks_token);
  sprintf(strchr(link.url, '\0'), "&key=%s", rf_server_token(server));
  cr_expect(ask_storage(link.url).leaks_token);
}

Test(answer, storage_wants_a_links_signature_and_headers) {
  start(one_chunk, (rf_server_options){.link_headers = true});
  given_link link = new_link();
  cr_expect_eq(ask(&server->storage, link.url, RF_LINK_HEADER, server->header_value).status, 200);
  cr_expect_eq(ask_storage(link.url).status, 403);
  link.url[strlen(link.url) - 1] = 'x';
  cr_expect_eq(ask(&server->storage, link.url, RF_LINK_HEADER, server->header_value).status, 403);
}

Test(answer, only_the_first_link_that_arrives_whole_has_the_planned_life) {
  rf_plan plan = one_chunk;
  plan.store = RF_STORE_GCS;
  plan.chunks[0].link_life = RF_LINK_EXPIRED;
  plan.statement = (rf_fault_series){.hits = 1, .first.kind = RF_FAULT_CORRUPT};
  start(plan, (rf_server_options){0});
  cr_assert_null(ask_api(RF_STATEMENT_PATH));
  rf_exchange first = ask_storage(new_link().url);
  cr_expect(first.status == 400 && first.link_ran_out && strstr(answer, "ExpiredToken") != NULL);
  cr_expect_eq(ask_storage(new_link().url).status, 200);
}

Test(answer, a_link_that_was_turned_down_stays_so) {
  rf_plan plan = one_chunk;
  plan.chunks[0].storage = (rf_fault_series){.hits = 1, .first = {RF_FAULT_EXPIRED, 403, 0}};
  start(plan, (rf_server_options){0});
  given_link link = new_link();
  rf_exchange planned = ask_storage(link.url), again = ask_storage(link.url);
  cr_expect(planned.status == 403 && !planned.link_ran_out);
  cr_expect(again.status == 403 && again.link_ran_out);
  cr_expect_eq(ask_storage(new_link().url).status, 200);
}

Test(answer, redacting_takes_out_every_secret) {
  start(one_chunk, (rf_server_options){0});
  char text[1024];
  snprintf(text, sizeof text, "GET <%s> %s, %s%s.", new_link().url, bearer, server->header_value,
           server->signature);
  rf_server_redact(server, text);
  cr_expect_str_eq(text, "GET <[link]> Bearer [token], [header][signature].");
}
