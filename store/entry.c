#include "store/entry.h"

#include "records/citation/citation.h"
#include "store/store.h"
#include "store/titles.h"

gint64 store_digest(const record *record)
{
    GBytes *bytes = record->original.bytes;
    return store_digest_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

store_entry store_entry_of(record *record, record_words *scratch, vocabulary *vocabulary)
{
    static const char *const kinds[] = {
        [GENRE_OTHER] = "kind-other",     [GENRE_BOOK] = "kind-book",
        [GENRE_CHAPTER] = "kind-chapter", [GENRE_JOURNAL] = "kind-journal",
        [GENRE_ARTICLE] = "kind-article", [GENRE_THESIS] = "kind-thesis"};
    words_of(record, scratch);
    store_entry entry = {.record = record,
                         .digest = store_digest(record),
                         .has_date = scratch->has_date,
                         .date = scratch->date,
                         .under = filing_of(record),
                         .title_tokens = titles_tokens(record->arena, scratch),
                         .kind = kinds[citation_of(record_marc(record)).genre]};
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        entry.words[field] = arena_strdup(record->arena, scratch->fields[field]->str);
    vocabulary_add(vocabulary, scratch);
    return entry;
}
