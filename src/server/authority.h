// A throwaway certificate authority, and the one certificate that it signs, for 127.0.0.1. The
// authority's key is gone once it has signed, and the server's lives only in memory.
#ifndef RIFFLE_SERVER_AUTHORITY_H
#define RIFFLE_SERVER_AUTHORITY_H

// Each is PEM text.
typedef struct {
  char root[2048];  // what a client must trust
  char certificate[2048];
  char key[512];
} rf_authority;

// Gives the cause of a failure, or NULL.
const char *rf_authority_make(rf_authority *made);

#endif
