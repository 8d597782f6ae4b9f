#include "gateway/frontends/hit_schema.h"

#include "base/text/text.h"
#include "gateway/frontends/opac_record.h"
#include "records/formats/formats.h"

bool hit_schema_find(hit_schema *schema, const config *config, const char *name)
{
    const user_schema *user = name ? config_schema(config, name) : NULL;
    const record_format *format = name ? format_for_schema(name) : &format_marcxml;
    if (user)
        *schema = (hit_schema){user->identifier, user->from, user};
    else if (format)
        *schema = (hit_schema){format->schema, format, NULL};
    else if (text_is_one_of(name, OPAC_SCHEMA_NAME " opac " OPAC_SCHEMA))
        *schema = (hit_schema){OPAC_SCHEMA, NULL, NULL};
    else
        return false;
    return true;
}

void hit_schema_write(const shown_hit *shown, xml_writer *xml)
{
    if (shown->schema->format)
        shown->schema->format->write(shown->record, shown->link, xml);
    else
        opac_write_xml(shown->hit, shown->record, shown->link, xml);
}

char *hit_schema_transform(const shown_hit *shown, GError **error)
{
    g_autoptr(GString) input = g_string_new(NULL);
    g_auto(xml_writer) xml = xml_writer_on(input);
    hit_schema_write(shown, &xml);
    return stylesheet_apply(shown->schema->user->stylesheet, input->str, error);
}
