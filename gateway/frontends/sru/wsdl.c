#include "gateway/frontends/sru/wsdl.h"

static const char wsdl[] = {
#include "srw.wsdl.inc"
};

void wsdl_serve(exchange *exchange, const database_settings *database)
{
    g_autoptr(GString) address = g_string_new(NULL);
    xml_escape(address, exchange_database_url(exchange, database));
    g_string_append_len(exchange->http->reply, wsdl, sizeof wsdl);
    g_string_replace(exchange->http->reply, "@ADDRESS@", address->str, 0);
    http_message_finish(exchange->http, HTTP_OK, "text/xml; charset=utf-8");
}
