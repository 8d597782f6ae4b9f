/* What every HTTP request has in common, whether it is on the loop or blocks. Certificates are
 * verified. No redirect is followed unasked and no proxy is used, so it connects only where it is
 * told to.
 */
#pragma once

#include "base/io/http_status.h"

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
    CURLcode result;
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
    void (*on_size)(void *context, size_t bytes); /* is told what the body takes; or NULL */
    void *context;
} http_transfer;

/* It must not move afterwards. */
void http_transfer_init(http_transfer *transfer, const http_options *options);
void http_transfer_clear(http_transfer *transfer);

/* Whether a redirect from one address to the other may be followed. */
typedef bool http_redirect_fn(const char *from, const char *to);

/* Blocks. `*url`, which is g_malloc()ed, becomes the last address that was asked. A redirect that
 * is not followed, or is one too many, is the reply. */
http_reply http_transfer_get(http_transfer *transfer, char **url, http_redirect_fn *may_follow);

/* It lasts until the transfer is used again. */
http_reply http_transfer_reply(const http_transfer *transfer, CURLcode result);
