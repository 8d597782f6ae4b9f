/* What the config says under describe:, thesaurus: and urn:. docs/configuration.md explains each
 * setting. A list of groups ends with NULL, and is NULL if it is not given. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *country; /* It is NULL if no URNs are given out. */
    const char *prefix;
    const char *register_url;
    size_t daily;           /* How many URNs one client of the web form may have in a day. */
    const char **unlimited; /* The groups that `daily` does not apply to. */
} urn_settings;

typedef struct path_list {
    const char *path;
    struct path_list *next;
} path_list;

typedef struct {
    const char *where; /* What a message about one of them begins with. */
    path_list *paths;  /* The last comes first. */
} file_list;

/* Each field is NULL if it is not given. */
typedef struct {
    const char *where;  /* Where it stands in the config, to begin a message with. */
    const char **allow; /* The groups that may use the form. */
    const char **save;  /* The groups that may save descriptions. */
    const char *into;   /* The name of the store that they are saved in. */
    const char *scan;   /* The name of the database whose headings are suggested. */
    path_list *authorities;
} describing_settings;
