/* A place that records are harvested from, a page at a time. Its calls block. */
#pragma once

#include "backends/settings.h"
#include "records/record.h"

#include <stdatomic.h>

/* Its texts are the page's. */
typedef struct {
    const char *identifier;
    const char *stamp; /* these two may be NULL */
    const char *namespace;
    const char *sets;       /* with a space after each */
    const char *provenance; /* as another store tells it: see provenance.h; or NULL */
    const char *earlier;    /* or else the steps in OAI-PMH's own provenance; or NULL */
    bool is_deleted;
    record *record; /* NULL if it is deleted, or has a fault */
    const char *fault;
} harvest_entry;

typedef struct {
    size_t part;
    gint64 since; /* 0 for everything */
    const char *token;
} harvest_position;

typedef struct {
    arena *arena;
    GArray *entries;
    const char *token; /* for the next page; NULL on the part's last */
    gint64 date;       /* by the origin's clock; or 0 */
    size_t announced;  /* entries in the whole part; or 0 */
    unsigned repairs;
    bool is_cut; /* the list has ended without its last page */
    bool was_retried;
    bool is_expired; /* with an error: it is the token that was refused */
} harvest_page;

typedef enum {
    DELETIONS_TOLD,    /* or never made */
    DELETIONS_UNTOLD,  /* a full harvest finds them now and then */
    DELETIONS_BY_FULL, /* and every harvest is a full one */
} deletion_policy;

typedef struct origin origin;

/* Each kind's own starts with this. */
struct origin {
    const char *base_url;  /* for provenance; or NULL */
    const char *selection; /* when it changes, the next harvest is a full one */
    size_t parts;
    deletion_policy deletions;
    bool is_window; /* it shows only its latest records, so that absence means nothing */
    bool (*read)(origin *origin, const harvest_position *at, harvest_page *page, GError **error);
    void (*close)(origin *origin);
};

/* The arena outlives the origin. */
typedef struct {
    arena *arena;
    const harvest_settings *settings;
    const char *selection; /* that of the last harvest; or NULL */
    size_t max_record;
    const atomic_bool *cancelled;
} origin_options;

/* The first works out whether the address is a repository or a feed. */
origin *origin_on_web(const origin_options *options, GError **error);
origin *origin_in_table(const origin_options *options, GError **error);
