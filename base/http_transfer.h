/* What every HTTP request has in common, whether it is on the loop or blocks. Certificates are
 * verified. No redirect is followed and no proxy is used, so it connects only where it is told to.
 */
#pragma once

#include <curl/curl.h>
#include <glib.h>
#include <stdbool.h>

/* The texts outlive what is made with them, and may be NULL. */
typedef struct {
    size_t connections; /* on the loop, further calls wait their turn */
    size_t max_reply;
    const char *ca_file;
    const char *user; /* for Basic authentication */
    const char *password;
} http_options;

typedef struct {
    const char *failure; /* why there is no reply, naming no address; or NULL */
    long status;
    const char *location; /* of a redirect; or NULL */
    const char *type;     /* its Content-Type; or NULL */
    const GString *body;
} http_reply;

typedef struct {
    CURL *handle;
    GString *body;
    size_t max_reply;
} http_transfer;

/* It must not move afterwards. */
void http_transfer_init(http_transfer *transfer, const http_options *options);
void http_transfer_clear(http_transfer *transfer);

/* It lasts until the transfer is used again. */
http_reply http_transfer_reply(const http_transfer *transfer, CURLcode result);
