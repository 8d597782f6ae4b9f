/* Gives the address of a source's database. */
#pragma once

#include "backends/settings.h"
#include "db/db.h"

/* The address only allows reading. The store's functions choose their own access. */
static inline db_address sql_address_of(const source_settings *settings)
{
    return (db_address){.url = settings->url,
                        .access = DB_READ_FOREIGN,
                        .user = settings->user,
                        .password = settings->password};
}
