// Single attempts at a request, and the policy between them.
#ifndef RIFFLE_LIB_CHUNK_RETRY_H
#define RIFFLE_LIB_CHUNK_RETRY_H

#include "lib/chunk/shared.h"

// Makes one attempt on a pooled connection.
void rf_attempt(rf_download *download, const rf_request *request, rf_reply *reply);

// Whether this is how one of the stores answers an expired link.
bool rf_says_link_expired(const rf_download_error *error);

// Whether to go on after failed attempt number `attempt`, counting from 1.
bool rf_may_retry(const rf_download *download, const rf_request *request, uint32_t attempt,
                  const rf_download_error *error);

// Sleeps before the next attempt. False means that the download is closing.
bool rf_back_off(rf_download *download, const rf_request *request, uint32_t attempt,
                 uint32_t retry_after_ms);

// Fails the request's chunk for good, with the cause of the last attempt.
void rf_fail_request(rf_download *download, const rf_request *request, uint32_t attempt,
                     const rf_download_error *error);

#endif
