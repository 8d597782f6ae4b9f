#include "base/io/tls.h"

#include "base/error.h"

#include <gnutls/gnutls.h>
#include <string.h>

tls_trust *tls_trust_new(const char *ca_file, GError **error)
{
    tls_trust *trust = NULL;
    gnutls_certificate_allocate_credentials(&trust);
    if (!ca_file) {
        gnutls_certificate_set_x509_system_trust(trust);
    } else if (gnutls_certificate_set_x509_trust_file(trust, ca_file, GNUTLS_X509_FMT_PEM) <= 0) {
        error_set(error, "no certificate in PEM can be read from %s", ca_file);
        g_clear_pointer(&trust, tls_trust_free);
    }
    return trust;
}

void tls_trust_free(tls_trust *trust)
{
    gnutls_certificate_free_credentials(trust);
}

tls *tls_new(int fd, const char *host, tls_trust *trust)
{
    tls *self = NULL;
    gnutls_init(&self, GNUTLS_CLIENT | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL);
    gnutls_set_default_priority(self);
    gnutls_credentials_set(self, GNUTLS_CRD_CERTIFICATE, trust);
    if (!g_hostname_is_ip_address(host))
        gnutls_server_name_set(self, GNUTLS_NAME_DNS, host, strlen(host));
    gnutls_session_set_verify_cert(self, host, 0);
    gnutls_transport_set_int(self, fd);
    return self;
}

tls *tls_new_server(int fd, tls_identity *identity)
{
    tls *self = NULL;
    gnutls_init(&self, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL);
    gnutls_priority_set_direct(self, TLS_SERVER_PRIORITIES, NULL);
    gnutls_credentials_set(self, GNUTLS_CRD_CERTIFICATE, identity);
    gnutls_transport_set_int(self, fd);
    return self;
}

void tls_finish(tls *tls)
{
    gnutls_bye(tls, GNUTLS_SHUT_WR);
}

void tls_free(tls *tls)
{
    gnutls_deinit(tls);
}

static gssize again_unless_fatal(gssize result)
{
    return result < 0 && !gnutls_error_is_fatal((int)result) ? TLS_AGAIN : result;
}

int tls_handshake(tls *tls)
{
    return (int)again_unless_fatal(gnutls_handshake(tls));
}

gssize tls_send(tls *tls, const void *bytes, size_t length)
{
    return again_unless_fatal(gnutls_record_send(tls, bytes, length));
}

gssize tls_receive(tls *tls, void *buffer, size_t size)
{
    return again_unless_fatal(gnutls_record_recv(tls, buffer, size));
}

bool tls_wants_to_write(tls *tls)
{
    return gnutls_record_get_direction(tls);
}

const char *tls_reason(tls *tls, gssize failure)
{
    if (failure != GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR)
        return gnutls_strerror((int)failure);
    unsigned status = gnutls_session_get_verify_cert_status(tls);
    if (status & GNUTLS_CERT_UNEXPECTED_OWNER)
        return "its certificate is for another host";
    if (status & (GNUTLS_CERT_EXPIRED | GNUTLS_CERT_NOT_ACTIVATED))
        return "its certificate is out of date";
    return "its certificate is not from a trusted authority (ca-file: can name one)";
}
