#include "records/thesaurus/builder.h"

#include "base/text/fold.h"
#include "records/thesaurus/tree.h"

/* A label is found by its first so many words. */
enum { MOST_WORDS = 12 };

struct thesaurus_builder {
    thesaurus *made;
    GHashTable *by_name;
    GHashTable *languages; /* For each tag, it has a heading_text with only the language. */
    GArray *broader;       /* Its items are heading_pairs, as are those of `related`. */
    GArray *related;
    GChecksum *id_maker;
    size_t labels;
};

thesaurus_builder *thesaurus_builder_new(void)
{
    thesaurus_builder *self = g_new(thesaurus_builder, 1);
    *self =
        (thesaurus_builder){.made = thesaurus_new(),
                            .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .languages = g_hash_table_new(g_str_hash, g_str_equal),
                            .broader = g_array_new(false, false, sizeof(heading_pair)),
                            .related = g_array_new(false, false, sizeof(heading_pair)),
                            .id_maker = g_checksum_new(G_CHECKSUM_MD5)};
    return self;
}

void thesaurus_builder_free(thesaurus_builder *builder)
{
    g_clear_pointer(&builder->made, thesaurus_free);
    g_hash_table_unref(builder->by_name);
    g_hash_table_unref(builder->languages);
    g_array_unref(builder->broader);
    g_array_unref(builder->related);
    g_checksum_free(builder->id_maker);
    g_free(builder);
}

/* ---- Collecting ---- */

static guint64 id_for(GChecksum *maker, const char *name)
{
    guint64 digest[2];
    g_checksum_reset(maker);
    g_checksum_update(maker, (const guchar *)name, -1);
    g_checksum_get_digest(maker, (guint8 *)digest, &(gsize){sizeof digest});
    return GUINT64_FROM_BE(digest[0]);
}

heading_number builder_heading(thesaurus_builder *builder, const char *name)
{
    heading_number number = GPOINTER_TO_UINT(g_hash_table_lookup(builder->by_name, name));
    if (number)
        return number;
    number = builder->made->headings->len;
    heading_data fresh = {.id = id_for(builder->id_maker, name)};
    g_array_append_val(builder->made->headings, fresh);
    g_hash_table_insert(builder->by_name, g_strdup(name), GUINT_TO_POINTER(number));
    return number;
}

heading_data *builder_data(const thesaurus_builder *builder, heading_number heading)
{
    return heading_at(builder->made, heading);
}

static const heading_text *blank_text_in(thesaurus_builder *self, const char *tag)
{
    heading_text *blank = g_hash_table_lookup(self->languages, tag);
    if (blank)
        return blank;
    blank = arena_array(self->made->arena, heading_text, 1);
    blank->language = arena_strdup(self->made->arena, tag);
    blank->script = thesaurus_script_of(self->made->arena, tag);
    g_hash_table_insert(self->languages, (char *)blank->language, blank);
    return blank;
}

void builder_add_text(thesaurus_builder *builder, heading_number heading, heading_text_kind kind,
                      const char *text, const char *language)
{
    if (!text || !*text)
        return;
    arena *arena = builder->made->arena;
    heading_data *data = builder_data(builder, heading);
    heading_text *added =
        arena_memdup(arena, blank_text_in(builder, language ? language : ""), sizeof *added);
    added->text = arena_strdup(arena, text);
    added->kind = kind;
    *(data->last_text ? &data->last_text->next : &data->texts) = added;
    data->last_text = added;
    builder->labels += kind <= TEXT_HIDDEN;
}

void builder_link(thesaurus_builder *builder, heading_number from, heading_link kind,
                  heading_number to)
{
    if (kind != LINK_NARROWER)
        add_pair(kind == LINK_BROADER ? builder->broader : builder->related, from, to);
    if (kind != LINK_BROADER)
        add_pair(kind == LINK_NARROWER ? builder->broader : builder->related, to, from);
}

size_t builder_count_labels(const thesaurus_builder *builder)
{
    return builder->labels;
}

/* ---- The indexes ---- */

static void index_words(thesaurus *self, heading_number heading, const char *label,
                        const char *preferred)
{
    label_word each = {NULL, arena_take(self->arena, fold(label)), preferred, heading};
    each.word = strchr(each.folded, ' ');
    for (int i = 0; each.word && i < MOST_WORDS; i++, each.word = strchr(each.word + 1, ' '))
        g_array_append_val(self->words, each);
}

/* A heading that has the key as a preferred label goes before those that have it as a variant. */
static void index_key(thesaurus *self, heading_number heading, const heading_text *text)
{
    g_autofree char *key = thesaurus_key(text->text);
    keyed_heading *first = g_hash_table_lookup(self->by_key, key);
    if (!*key || (first && first->number == heading))
        return;
    keyed_heading *added =
        arena_memdup(self->arena, &(keyed_heading){heading, NULL}, sizeof *added);
    if (!first) {
        g_hash_table_insert(self->by_key, arena_strdup(self->arena, key), added);
        return;
    }
    added->next = first->next;
    first->next = added;
    if (text->kind == TEXT_PREFERRED) {
        added->number = first->number;
        first->number = heading;
    }
}

/* `preferred` is for the heading's preferred label in each language, and is left empty. */
static void index_heading(thesaurus *self, heading_number number, GHashTable *preferred)
{
    heading_data *data = heading_at(self, number);
    const char *first = NULL;
    for (const heading_text *each = data->texts; each; each = each->next) {
        if (each->kind != TEXT_PREFERRED)
            continue;
        first = first ? first : each->text;
        g_hash_table_insert(preferred, (char *)each->language, (char *)each->text);
    }
    data->is_listed &= first && !data->is_left_out;
    for (const heading_text *each = data->texts; each && first; each = each->next) {
        const char *own = g_hash_table_lookup(preferred, each->language);
        if (each->kind <= TEXT_HIDDEN && !data->is_left_out)
            index_words(self, number, each->text, own ? own : first);
        if (each->kind <= TEXT_URI && data->is_listed)
            index_key(self, number, each);
    }
    g_hash_table_remove_all(preferred);
    if (data->is_listed)
        g_hash_table_insert(self->by_id, &data->id, GUINT_TO_POINTER(number));
    self->listed += data->is_listed;
}

static int by_word(const void *a, const void *b)
{
    return strcmp(((const label_word *)a)->word, ((const label_word *)b)->word);
}

/* ---- The end ---- */

/* The digest covers all that decides which records are under a heading. */
static const char *make_digest(const thesaurus *self)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    for (heading_number n = 1; n < self->headings->len; n++) {
        const heading_data *data = heading_at(self, n);
        heading_range broader = thesaurus_links(self, n, LINK_BROADER);
        g_checksum_update(digest, (const guchar *)&data->id, sizeof data->id);
        g_checksum_update(digest, (const guchar *)broader.numbers,
                          (gssize)(broader.count * sizeof *broader.numbers));
        for (const heading_text *each = data->texts; each && data->is_listed; each = each->next)
            if (each->kind != TEXT_NOTE)
                g_checksum_update(digest, (const guchar *)each->text,
                                  (gssize)strlen(each->text) + 1);
    }
    return arena_strdup(self->arena, g_checksum_get_string(digest));
}

thesaurus *builder_finish(thesaurus_builder *builder)
{
    thesaurus *made = g_steal_pointer(&builder->made);
    g_autoptr(GHashTable) preferred = g_hash_table_new(NULL, NULL);
    for (heading_number n = 1; n < made->headings->len; n++)
        index_heading(made, n, preferred);
    g_array_sort(made->words, by_word);
    tree_make(made, builder->broader, builder->related);
    made->digest = make_digest(made);
    return made;
}
