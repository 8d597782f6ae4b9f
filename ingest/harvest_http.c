#include "ingest/harvest_http.h"

enum { LONGEST_BACKOFF_S = 300 };

static int is_cancelled(void *cancelled, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    return *(const atomic_bool *)cancelled;
}

void harvest_http_init(http_transfer *transfer, const harvest_settings *settings, size_t max_reply,
                       const atomic_bool *cancelled)
{
    http_transfer_init(transfer, &(http_options){.max_reply = max_reply,
                                                 .ca_file = settings->ca_file,
                                                 .user = settings->user,
                                                 .password = settings->password});
    if (settings->proxy)
        http_transfer_use_proxy(transfer, settings->proxy, settings->ca_file);
    curl_easy_setopt(transfer->handle, CURLOPT_TIMEOUT_MS, (long)settings->timeout);
    curl_easy_setopt(transfer->handle, CURLOPT_XFERINFOFUNCTION, is_cancelled);
    curl_easy_setopt(transfer->handle, CURLOPT_XFERINFODATA, (void *)cancelled);
    curl_easy_setopt(transfer->handle, CURLOPT_NOPROGRESS, 0L);
}

gint64 harvest_http_retry_after(const http_transfer *transfer, long status)
{
    curl_off_t seconds = 0;
    if (status == HTTP_UNAVAILABLE || status == HTTP_TOO_MANY_REQUESTS)
        curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &seconds);
    return MAX(seconds, 0);
}

gint64 harvest_http_backoff(size_t faults)
{
    return MIN(1 << (faults - 1), LONGEST_BACKOFF_S);
}
