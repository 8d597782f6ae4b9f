/* From a source's settings to its database. */
#pragma once

#include "backends/settings.h"
#include "db/db.h"

static inline db_address sql_address_of(const source_settings *settings, db_access access)
{
    return (db_address){settings->url, access, settings->user, settings->password};
}
