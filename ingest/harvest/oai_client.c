#include "ingest/harvest/oai_client.h"

#include "base/text/text.h"

xmlNode *oai_client_ask(oai_client *self, const char *query, xmlDoc **document, unsigned *repairs,
                        GError **error)
{
    *document = xml_fetcher_get(self->fetcher, query, repairs, error);
    xmlNode *top = *document ? xmlDocGetRootElement(*document) : NULL;
    if (!top || xml_is_named(top, "OAI-PMH") ||
        text_after(xml_namespace(top), "http://www.openarchives.org/OAI/1."))
        return top;
    xml_fetcher_refuse(self->fetcher, *document, "OAI-PMH, RSS or Atom", error);
    return NULL;
}
