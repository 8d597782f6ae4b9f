/* describe: and urn: in a config file. */
#pragma once

#include "gateway/config/access.h"

typedef struct {
    const char *country; /* NULL if no URNs are given */
    const char *prefix;
    const char *register_url;
    size_t daily; /* for one address over the web */
    name_list unlimited;
} urn_settings;

typedef struct path_list {
    const char *path;
    struct path_list *next;
} path_list;

/* Each is NULL if it is not given. */
typedef struct {
    const char *place;
    name_list allow;
    name_list save;
    const char *into; /* these two are names */
    const char *scan;
    path_list *authorities;
} describing_settings;

setting_fn describing_read, describing_read_urn;
