// What the server's own files share.
#ifndef RIFFLE_SERVER_STATE_H
#define RIFFLE_SERVER_STATE_H

#include <microhttpd.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/lock.h"
#include "server/body.h"
#include "server/server.h"

#define RF_STATEMENT_ID "riffle"
#define RF_STATEMENT_PATH "/api/2.0/sql/statements/" RF_STATEMENT_ID
#define RF_PAGE_PATH RF_STATEMENT_PATH "/result/chunks/"
#define RF_STORAGE_PATH "/storage/"
#define RF_LINK_HEADER "x-riffle-key"

enum { RF_SECRET_SIZE = 33, RF_URL_SIZE = 96 };

typedef struct {
  uint32_t requests;
  uint32_t accepted;  // those with no mistake and a live link: the plan's faults count these
} rf_counter;

typedef struct {
  uint64_t link_bytes;  // the `byte_count` of its links, fixed at the start
  rf_counter page;
  rf_counter storage;
  bool link_given;
  uint32_t links;    // issued so far; each carries its number
  uint32_t revoked;  // the newest that storage has turned down
} rf_served_chunk;

// A request on its way to an answer.
typedef struct {
  rf_server *server;
  struct MHD_Connection *connection;
  int socket;
  bool reused;  // the connection has carried an earlier request
  rf_exchange exchange;
} rf_call;

typedef struct {
  rf_server *server;
  enum MHD_Result (*answer)(rf_call *call, const char *path);
  struct MHD_Daemon *daemon;
  char url[RF_URL_SIZE];
} rf_port;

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
  int spare_socket;  // never connected: it takes the place of one that is reset
  atomic_uint stalls;

  rf_mutex lock;  // for the counters, and for calls to `options.observe`
  rf_counter statement;
  rf_counter unknown;
  rf_served_chunk *chunks;
};

// Each answers a request for `path`, or gives MHD_NO to end the connection.
enum MHD_Result rf_answer_api(rf_call *call, const char *path);
enum MHD_Result rf_answer_storage(rf_call *call, const char *path);

// Whether `path` is `prefix` and then the index of a chunk, which goes in the exchange.
bool rf_call_names_chunk(rf_call *call, const char *path, const char *prefix);
void rf_call_refuse(rf_call *call, int status, const char *mistake);
// Counts the request, gives it the fault that is due unless it is refused already, and reports it.
// Only a refused request may have no `series`.
void rf_call_decide(rf_call *call, rf_counter *counter, const rf_fault_series *series);

// Sends `body`, which it takes, as the exchange's status and fault say.
enum MHD_Result rf_call_send(rf_call *call, rf_body body, const char *content_type);
// Holds the answer back. It ends early if the client hangs up or the server stops.
void rf_call_pause(const rf_call *call, uint32_t duration_ms);

// A healthy one, for a chunk past the plan's last.
rf_planned_chunk rf_server_planned(const rf_server *server, uint32_t index);

#endif
