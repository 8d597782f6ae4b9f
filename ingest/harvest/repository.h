/* An OAI-PMH repository as an origin. */
#pragma once

#include "ingest/harvest/web.h"

/* Takes over `web`, even if it fails. */
origin *repository_open(web *web, GError **error);
