#include "gateway/frontends/sru/wsdl.h"

static const char wsdl[] = {
#include "srw.wsdl.inc"
};

void wsdl_serve(exchange *exchange, const database_settings *database)
{
    g_autoptr(GString) address = g_string_new(NULL);
    xml_escape(address, exchange_database_url(exchange, database));
    g_string_append_len(exchange->reply, wsdl, sizeof wsdl);
    g_string_replace(exchange->reply, "@ADDRESS@", address->str, 0);
    exchange_finish(exchange, HTTP_OK, "text/xml; charset=utf-8");
}
