/* The client's side of TLS, on a socket that does not block. The certificate is always verified. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The authorities whose certificates are believed: those of a PEM file, or if `ca_file` is NULL the
 * system's. */
typedef struct gnutls_certificate_credentials_st tls_trust;
tls_trust *tls_trust_new(const char *ca_file, GError **error);
void tls_trust_free(tls_trust *trust);

typedef struct gnutls_session_int tls;

/* `host` and `trust` outlive it. */
tls *tls_new(int fd, const char *host, tls_trust *trust);
void tls_free(tls *tls);

/* Each gives a count, or a negative number. That is TLS_AGAIN if the socket is not ready. */
enum { TLS_AGAIN = -1 };
int tls_handshake(tls *tls);
gssize tls_send(tls *tls, const void *bytes, size_t length);
gssize tls_receive(tls *tls, void *buffer, size_t size);

/* After TLS_AGAIN: whether it is waiting to write, and not to read. */
bool tls_wants_to_write(tls *tls);

/* For any other negative number. The text is static, and names no address. */
const char *tls_reason(tls *tls, gssize failure);
