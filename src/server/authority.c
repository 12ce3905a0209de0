#include "server/authority.h"

#include <arpa/inet.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <string.h>

enum { DAY_S = 24 * 60 * 60, LIFE_DAYS = 90 };

typedef struct {
  gnutls_x509_privkey_t key;
  gnutls_x509_crt_t certificate;
  unsigned char id[32];
  size_t id_bytes;
} party;

// Passes the first error up.
#define TRY(call)                \
  do {                           \
    int error = (call);          \
    if (error < 0) return error; \
  } while (0)

// Strict verifiers want the ids of the keys, and their usage.
static int introduce(party *p, const char *name, unsigned usage) {
  unsigned char serial[16];
  TRY(gnutls_rnd(GNUTLS_RND_NONCE, serial, sizeof serial));
  serial[0] = 1;  // it must be positive
  TRY(gnutls_x509_privkey_init(&p->key));
  TRY(gnutls_x509_privkey_generate(p->key, GNUTLS_PK_ECDSA,
                                   GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0));
  TRY(gnutls_x509_crt_init(&p->certificate));
  gnutls_x509_crt_t made = p->certificate;
  TRY(gnutls_x509_crt_set_version(made, 3));
  TRY(gnutls_x509_crt_set_serial(made, serial, sizeof serial));
  TRY(gnutls_x509_crt_set_dn(made, name, NULL));
  TRY(gnutls_x509_crt_set_key(made, p->key));
  TRY(gnutls_x509_crt_set_key_usage(made, usage));
  TRY(gnutls_x509_crt_set_basic_constraints(made, (usage & GNUTLS_KEY_KEY_CERT_SIGN) != 0, -1));
  TRY(gnutls_x509_crt_set_activation_time(made, time(NULL) - DAY_S));
  TRY(gnutls_x509_crt_set_expiration_time(made, time(NULL) + (time_t)LIFE_DAYS * DAY_S));
  p->id_bytes = sizeof p->id;
  TRY(gnutls_x509_crt_get_key_id(made, 0, p->id, &p->id_bytes));
  return gnutls_x509_crt_set_subject_key_id(made, p->id, p->id_bytes);
}

static int name_loopback(gnutls_x509_crt_t made) {
  const uint32_t address = htonl(INADDR_LOOPBACK);
  TRY(gnutls_x509_crt_set_subject_alt_name(made, GNUTLS_SAN_IPADDRESS, &address, sizeof address,
                                           GNUTLS_FSAN_SET));
  TRY(gnutls_x509_crt_set_subject_alt_name(made, GNUTLS_SAN_DNSNAME, "localhost",
                                           (unsigned)strlen("localhost"), GNUTLS_FSAN_APPEND));
  return gnutls_x509_crt_set_key_purpose_oid(made, GNUTLS_KP_TLS_WWW_SERVER, 0);
}

static int sign(const party *p, const party *root, char *text, size_t size) {
  TRY(gnutls_x509_crt_set_authority_key_id(p->certificate, root->id, root->id_bytes));
  TRY(gnutls_x509_crt_sign2(p->certificate, root->certificate, root->key, GNUTLS_DIG_SHA256, 0));
  return gnutls_x509_crt_export(p->certificate, GNUTLS_X509_FMT_PEM, text, &size);
}

static int issue(party *root, party *server, rf_authority *made) {
  TRY(introduce(root, "CN=riffle throwaway authority", GNUTLS_KEY_KEY_CERT_SIGN));
  TRY(sign(root, root, made->root, sizeof made->root));
  TRY(introduce(server, "CN=127.0.0.1", GNUTLS_KEY_DIGITAL_SIGNATURE));
  TRY(name_loopback(server->certificate));
  TRY(sign(server, root, made->certificate, sizeof made->certificate));
  return gnutls_x509_privkey_export(server->key, GNUTLS_X509_FMT_PEM, made->key,
                                    &(size_t){sizeof made->key});
}

static void dismiss(const party *p) {
  gnutls_x509_crt_deinit(p->certificate);
  gnutls_x509_privkey_deinit(p->key);
}

const char *rf_authority_make(rf_authority *made) {
  party root = {0};
  party server = {0};
  int error = issue(&root, &server, made);
  dismiss(&root);
  dismiss(&server);
  return error < 0 ? gnutls_strerror(error) : NULL;
}
