/* What a reply says about its sources, in srugate's own namespace. */
#pragma once

#include "base/xml/writer.h"
#include "gateway/search/result_page.h"

/* How each source has fared. */
void sru_write_sources(xml_writer *xml, const result_page *page);

/* What each source was sent, and which of its records on this page were merged and why. */
void sru_write_debug(xml_writer *xml, const result_page *page);

/* Which sources hold the hit, with their copies, and its OpenURL link. */
void sru_write_provenance(xml_writer *xml, const hit *hit, const char *link);
