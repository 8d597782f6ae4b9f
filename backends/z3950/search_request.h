/* Encodes a Search request. YAZ would take as long to parse and encode its query as srugate takes
 * for all the records of the reply, so this goes straight from the PQF to BER. */
#pragma once

#include <glib.h>
#include <yaz/oid_util.h>

typedef struct {
    char *const *databases;
    size_t database_count;
    const char *set_name;
    const char *pqf; /* It must come from cql_to_pqf(), which uses only a part of that language. */

    /* How many records are to come with the reply. The rest counts only if there are some. */
    size_t piggybacked;
    const char *element_set;
    const Odr_oid *syntax;
} z_search_spec;

GBytes *z_encode_search(const z_search_spec *spec);
