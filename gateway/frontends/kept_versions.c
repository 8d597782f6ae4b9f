#include "gateway/frontends/kept_versions.h"

#include "base/io/log.h"
#include "base/text/web_address.h"
#include "base/timestamp.h"
#include "records/dc/web_original.h"

static bool is_held_by(const holder *holders, const source_settings *source)
{
    while (holders && !g_str_equal(holders->source->name, source->name))
        holders = holders->next;
    return holders;
}

const char *kept_link_of_hit(const kept_site *sites, const char *root, record *record,
                             const holder *holders)
{
    web_original original = {0};
    for (const kept_site *each = sites; each; each = each->next) {
        if (!is_held_by(holders, each->source))
            continue;
        if (!original.addresses)
            original = web_original_of(record_dc(record));
        for (const char **address = original.addresses; original.sha256 && *address; address++) {
            g_autofree char *url = web_address_resolve(NULL, *address);
            if (url && kept_site_covers(each, url))
                return arena_printf(record->arena, "%s/archive/%s", root, url);
        }
    }
    return NULL;
}

json_t *kept_versions_as_json(arena *arena, const char *root, kept_list copies)
{
    json_auto_t *by_content = json_object();
    json_auto_t *oldest_first = json_array();
    for (size_t i = 0; i < copies.count; i++) {
        const warc_capture *each = &copies.items[i].capture;
        const char *date = timestamp_write(arena, each->date, false);
        json_t *version = json_object_get(by_content, each->sha256);
        if (!version) {
            g_autofree char *type = g_utf8_make_valid(each->media_type, -1);
            version = json_pack("{s:s, s:s, s:s, s:I, s:s, s:s}", "url",
                                kept_copy_link(arena, root, &copies.items[i], ""), "date", date,
                                "type", type, "size", (json_int_t)each->size, "md5", each->md5,
                                "sha256", each->sha256);
            json_object_set(by_content, each->sha256, version);
            json_array_append_new(oldest_first, version);
        }
        json_object_set_new(version, "last_date", json_string(date));
    }
    json_t *all = json_array();
    for (size_t i = json_array_size(oldest_first); i-- > 0;)
        json_array_append(all, json_array_get(oldest_first, i));
    return all;
}

json_t *kept_versions_of_record(const kept_site *sites, const char *root, record *record)
{
    kept_list copies = {0};
    g_autoptr(GError) error = NULL;
    if (!sites || kept_documents_at(sites, web_original_of(record_dc(record)).addresses,
                                    record->arena, &copies, &error))
        return kept_versions_as_json(record->arena, root, copies);
    log_line("cannot list a record's kept copies: %s", error->message);
    return NULL;
}

const char *kept_time_for_readers(arena *arena, gint64 date)
{
    const char *text = timestamp_write(arena, date, false);
    return arena_printf(arena, "%.10s %.8s UTC", text, text + strlen("YYYY-MM-DDT"));
}

json_t *kept_versions_add_times(json_t *versions)
{
    g_autoptr(arena) scratch = arena_new();
    size_t i;
    json_t *each;
    json_array_foreach (versions, i, each) {
        gint64 first = timestamp_read_loosely(json_string_value(json_object_get(each, "date")));
        gint64 last = timestamp_read_loosely(json_string_value(json_object_get(each, "last_date")));
        const char *when = kept_time_for_readers(scratch, first);
        const char *last_when = kept_time_for_readers(scratch, last);
        json_object_set_new(each, "when", json_string(when));
        if (!g_str_equal(when, last_when))
            json_object_set_new(each, "last_when", json_string(last_when));
    }
    return versions;
}
