// What the server's own files share.
#ifndef RIFFLE_SERVER_STATE_H
#define RIFFLE_SERVER_STATE_H

#include <jansson.h>
#include <microhttpd.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/lock.h"
#include "server/rows.h"
#include "server/server.h"

#define RF_STATEMENTS_PATH "/api/2.0/sql/statements"
#define RF_STATEMENT_ID "riffle"
#define RF_STATEMENT_PATH RF_STATEMENTS_PATH "/" RF_STATEMENT_ID
#define RF_PAGE_PATH RF_STATEMENT_PATH "/result/chunks/"
#define RF_STORAGE_PATH "/storage/"
#define RF_LINK_HEADER "x-riffle-key"
#define RF_FAILURE_MESSAGE "the statement failed, as this scenario plans"

enum { RF_SECRET_SIZE = 33, RF_URL_SIZE = 96, RF_LINK_SIZE = 256, RF_MAX_REPLY_HEADERS = 6 };

typedef struct {
  uint32_t requests;
  uint32_t accepted;  // those with no mistake and a live link: the plan's faults count these
} rf_counter;

typedef struct {
  uint64_t hash;
  rf_counter counter;
} rf_named_counter;

typedef struct {
  _Atomic uint64_t decoded_bytes, wire_bytes;  // in the agreed form
  rf_counter page;
  rf_counter storage;
  bool link_given;
  uint32_t links;    // issued so far; each carries its number
  uint32_t revoked;  // the newest that storage has turned down
} rf_served_chunk;

// A request on its way to an answer.
typedef struct rf_call {
  rf_server *server;
  struct MHD_Connection *connection;
  int socket;
  bool reused;  // the connection has carried an earlier request
  const char *method, *path;
  rf_body upload;
  rf_exchange exchange;
  bool hides_damage;  // the client could not tell a damaged answer, so it gets none
  int usual_status;   // if it is not 200
  struct {
    const char *name, *value;
  } headers[RF_MAX_REPLY_HEADERS];  // of the answer
} rf_call;

typedef struct {
  rf_server *server;
  bool (*answer)(rf_call *call);
  struct MHD_Daemon *daemon;
  char url[RF_URL_SIZE];
} rf_port;

typedef struct {
  uint32_t waiting;
  uint32_t given;  // how often
} rf_turn;

struct rf_server {
  rf_server_options options;
  rf_plan plan;
  rf_content generated;
  const rf_content *content;
  char token[RF_SECRET_SIZE];
  char signature[RF_SECRET_SIZE];
  char header_value[RF_SECRET_SIZE];
  rf_port api;
  rf_port storage;
  int spare_socket;    // never connected: it takes the place of one that is reset
  atomic_uint pauses;  // under way
  atomic_uint fruitless_connections;

  rf_mutex lock;  // for all below, and for calls to the observers
  rf_counter counters[RF_ENDPOINT_UNKNOWN + 1][RF_PLAN_MAX_POLLS];  // of all but pages and chunks
  rf_served_chunk *chunks;                                          // and one past the last
  rf_named_counter by_name[1024];
  rf_turn turns[RF_PLAN_MAX_TURN + 1];
  pthread_cond_t turn_given;
  rf_form form;
  uint32_t polls;  // answered whole

  // A protocol's own.
  uint32_t cursor;        // Thrift: the chunk that the next page starts at
  bool takes_arrow;       // Snowflake
  bool insists_on_arrow;  // Snowflake
  bool has_told_size;     // S3
};

// request.c: false on failure, and errno says why.
bool rf_port_listen(rf_port *port, const char *path);

// protocols/ and storage.c: each answers a request, or gives false to end the connection.
bool rf_answer_statement(rf_call *call);
bool rf_answer_databricks(rf_call *call);
bool rf_answer_databricks_thrift(rf_call *call);
bool rf_answer_snowflake(rf_call *call);
bool rf_answer_s3(rf_call *call);
bool rf_answer_storage(rf_call *call);
// The exchange's refusal or fault, as a store words it.
bool rf_call_send_storage_error(rf_call *call);

// call.c: reading a request. A value that is not there is "".
const char *rf_call_header(const rf_call *call, const char *name);
const char *rf_call_argument(const rf_call *call, const char *name);
// A final slash makes no difference, and a `path` that ends with '*' takes any ending.
bool rf_call_is(const rf_call *call, const char *method, const char *path);
// Whether the path is `prefix` and then the index of a chunk.
bool rf_call_names_chunk(const rf_call *call, const char *prefix, uint32_t *index);
// Refuses it unless its Authorization is the token between these two.
void rf_call_demand_token(rf_call *call, const char *before, const char *after);
// Refuses it, and gives NULL, unless its body is a JSON object.
json_t *rf_call_read_json(rf_call *call);
// The value must last until the answer is sent.
void rf_call_add_header(rf_call *call, const char *name, const char *value);
// As rf_call_send, for an API's reply, which a fault may corrupt too.
bool rf_call_reply(rf_call *call, rf_body body, const char *content_type);
bool rf_call_reply_json(rf_call *call, json_t *reply);

// exchange.c: what becomes of a request. The first refusal stands.
void rf_call_refuse(rf_call *call, int status, const char *mistake);
// Each of these three counts the request and reports it. The first gives it the plan's fault and
// timing unless it is refused already.
void rf_call_decide(rf_call *call, rf_endpoint route, uint32_t index);
void rf_call_decide_unplanned(rf_call *call, rf_endpoint route);
void rf_call_decide_unknown(rf_call *call, int status, const char *mistake);
// Whether the answer is the usual one, though it may be spoilt on its way.
bool rf_call_is_granted(const rf_call *call);
// Why it is not.
const char *rf_call_excuse(const rf_call *call);

// result.c: the statement, its chunks and their links.
typedef enum { RF_STATEMENT_RUNS, RF_STATEMENT_DONE, RF_STATEMENT_FAILED } rf_statement_state;
// Each decides the call, and gives what it is to be told.
rf_statement_state rf_call_execute(rf_call *call);
rf_statement_state rf_call_poll(rf_call *call);
rf_statement_state rf_server_statement_state(rf_server *server);
// Decides a request for the links from chunk `first` on.
void rf_call_ask_for_links(rf_call *call, uint32_t first);
// Sets how chunks are sent. False if memory ran out.
bool rf_server_agree(rf_server *server, rf_form form);
rf_form rf_server_form(rf_server *server);
rf_body rf_server_body(rf_server *server, uint32_t index, rf_fault_kind fault);
// A healthy one, for a chunk past the plan's last.
rf_planned_chunk rf_server_planned(const rf_server *server, uint32_t index);
// The chunk after the last of a page.
uint32_t rf_server_page_end(const rf_server *server, uint32_t first);

typedef struct {
  char url[RF_LINK_SIZE];
  int64_t expires_ms;  // since 1970
} rf_issued_link;
rf_issued_link rf_call_issue_link(const rf_call *call, uint32_t index);

// wire.c: sends `body`, which it takes, as the exchange's status, fault and timing say.
bool rf_call_send(rf_call *call, rf_body body, const char *content_type);

// turns.c: each holds the answer back, and ends early if the client hangs up or the server stops.
void rf_call_pause(const rf_call *call, uint32_t duration_ms);
void rf_call_keep_timing(const rf_call *call);

#endif
