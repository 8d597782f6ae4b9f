/* TLS on a socket that does not block. A client always verifies the server's certificate. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The certificate authorities to trust: those in a PEM file, or the system's if `ca_file` is
 * NULL. */
typedef struct gnutls_certificate_credentials_st tls_trust;
tls_trust *tls_trust_new(const char *ca_file, GError **error);
void tls_trust_free(tls_trust *trust);

typedef struct gnutls_session_int tls;

/* `host` and `trust` must outlive the TLS session. */
tls *tls_new(int fd, const char *host, tls_trust *trust);

/* The versions and ciphers that the gateway's servers accept. */
#define TLS_SERVER_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

/* A server's certificate and key. They must outlive the TLS session. */
typedef struct gnutls_certificate_credentials_st tls_identity;
tls *tls_new_server(int fd, tls_identity *identity);

/* Tells the peer that nothing more will be sent, if the socket has room for that. */
void tls_finish(tls *tls);
void tls_free(tls *tls);

/* The handshake returns 0, and sending and receiving return a count of bytes. A negative result is
 * TLS_AGAIN if the socket is not ready, and otherwise a failure. */
enum { TLS_AGAIN = -1 };
int tls_handshake(tls *tls);
gssize tls_send(tls *tls, const void *bytes, size_t length);
gssize tls_receive(tls *tls, void *buffer, size_t size);

/* After TLS_AGAIN, this says whether to wait until the socket is writable rather than readable. */
bool tls_wants_to_write(tls *tls);

/* Describes a failure. The text is static, and names no address. */
const char *tls_reason(tls *tls, gssize failure);
