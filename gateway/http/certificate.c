#include "gateway/http/certificate.h"

#include "base/error.h"

certificate *certificate_load(const char *chain, const char *key, GError **error)
{
    certificate *self = g_rc_box_new(certificate);
    gnutls_certificate_allocate_credentials(&self->credentials);
    int fault =
        gnutls_certificate_set_x509_key_file(self->credentials, chain, key, GNUTLS_X509_FMT_PEM);
    if (fault >= 0)
        return self;
    error_set(error, "tls: the certificate %s and the key %s cannot be used: %s", chain, key,
              gnutls_strerror(fault));
    certificate_unref(self);
    return NULL;
}

certificate *certificate_ref(certificate *certificate)
{
    return g_rc_box_acquire(certificate);
}

static void clear_certificate(void *self)
{
    gnutls_certificate_free_credentials(((certificate *)self)->credentials);
}

void certificate_unref(certificate *certificate)
{
    g_rc_box_release_full(certificate, clear_certificate);
}
