/* An origin is a repository, feed or table that records are harvested from, a page at a time. All
 * calls block. A new kind of origin fills in a `struct origin`. */
#pragma once

#include "backends/source.h"
#include "records/record.h"

#include <stdatomic.h>

/* Its texts are in the page's arena. Any of them may be NULL, if the origin does not give it. */
typedef struct {
    const char *identifier;
    const char *datestamp;
    const char *namespace;
    const char *sets;       /* Each name is followed by a space. */
    const char *provenance; /* What another store says of it: see store/harvesting.h. */
    const char *earlier;    /* Without that, the steps in OAI-PMH's standard provenance. */
    bool is_deleted;
    record *record;    /* It is NULL for a deletion, or if there is a fault. */
    const char *fault; /* Why the record cannot be read. */
} harvested_record;

/* Which page to read. */
typedef struct {
    size_t part;
    gint64 since;      /* Only changes from this time on are wanted; 0 for all records. */
    const char *token; /* It is NULL for the part's first page. */
} harvest_position;

typedef struct {
    arena *arena;
    GArray *records;   /* Each is a harvested_record. */
    const char *token; /* For the next page. It is NULL on the part's last. */
    gint64 date;       /* When the page was made, by the origin's clock; or 0. */
    size_t announced;  /* How many records the whole part is said to have; or 0. */
    unsigned repairs;
    bool is_first;     /* The list begins with it, or begins again. */
    bool is_cut;       /* The list has ended without its last page. */
    bool is_unplaced;  /* Its token may not say where to go on, so no later harvest can use it. */
    bool was_retried;  /* The request for it had to be repeated. */
    bool is_expired;   /* Reading it has failed because the token was refused. */
    bool lacks_format; /* Reading it has failed because the origin does not have the format. */
} harvest_page;

/* The page has an arena of its own. */
harvest_page *harvest_page_new(void);
void harvest_page_free(harvest_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(harvest_page, harvest_page_free)

/* Roughly how many bytes it takes, with its records. */
size_t harvest_page_memory(const harvest_page *page);

typedef enum {
    DELETIONS_REPORTED,     /* The origin reports its deletions, or never makes any. */
    DELETIONS_NOT_REPORTED, /* A full run is made from time to time, to find them. */
    DELETIONS_BY_ABSENCE,   /* The origin cannot list its changes, so every run is a full one. */
} deletion_policy;

typedef struct origin origin;

/* Each kind of origin has a struct that starts with this one. */
struct origin {
    const char *base_url;  /* The address to publish as the records' provenance; or NULL. */
    const char *selection; /* What is asked for. When it changes, the next run is a full one. */
    const char *compared;  /* What to remember of the choice of a format; or NULL. */
    size_t parts;          /* How many lists must be read, one after another. */
    deletion_policy deletions;
    bool shows_only_latest; /* As in a feed, a record that is absent has not been deleted. */
    bool (*read)(origin *origin, const harvest_position *at, harvest_page *page, GError **error);
    void (*close)(origin *origin);
};

typedef struct {
    arena *arena; /* It must outlive the origin. */
    const harvest_settings *settings;
    const char *selection; /* That of the last run; or NULL. */
    const char *compared;  /* As the last run left it; or NULL to compare the formats anew. */
    bool has_records;      /* The origin has given records before. */
    size_t max_record;
    const atomic_bool *cancelled;
} origin_options;

/* Works out whether the URL is that of an OAI-PMH repository or of a feed. */
origin *origin_open_url(const origin_options *options, GError **error);

origin *origin_open_table(const origin_options *options, GError **error);
