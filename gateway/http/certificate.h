/* The server's TLS certificate and key. It is counted by reference, since a connection keeps the
 * one that it began with. */
#pragma once

#include <glib.h>
#include <gnutls/gnutls.h>

typedef struct {
    gnutls_certificate_credentials_t credentials;
} certificate;

/* Both files are PEM. */
certificate *certificate_load(const char *chain, const char *key, GError **error);
certificate *certificate_ref(certificate *certificate);
void certificate_unref(certificate *certificate);
