/* An OAI-PMH repository as an origin. */
#pragma once

#include "ingest/harvest/xml_fetcher.h"

/* Takes over the fetcher, even if it fails. */
origin *repository_open(xml_fetcher *fetcher, GError **error);
