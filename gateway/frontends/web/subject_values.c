#include "gateway/frontends/web/subject_values.h"

#include "base/for_each.h"
#include "base/text/form.h"
#include "base/text/text.h"
#include "cql/lenient.h"
#include "cql/to_cql.h"
#include "gateway/frontends/narrowing.h"
#include "gateway/search/browsing/subject_counts.h"
#include "records/thesaurus/finding.h"

enum {
    HEADINGS_IN_PAGE = 100,
    MOST_FOUND = 1000,
    MOST_BESIDE = 100, /* That many broader or related headings, variants or notes are shown. */
    MOST_IN_PATH = 20,
    MOST_EXAMPLES = 4,
    MOST_SEARCHED_LABELS = 6,
    LONGEST_SEARCHED_LABEL = 300,
};

typedef struct {
    const subject_view *view;
    const thesaurus *thesaurus;
    const char *script;
    arena *arena;
} subject_writer;

static size_t count_of(const subject_writer *self, heading_number heading)
{
    return subject_counts_sum(self->view->stores, heading);
}

/* A text without a language counts as being in the page's. */
static json_t *text_values(const subject_writer *self, const heading_text *text)
{
    return json_pack("{s:s, s:s}", "text", text->text, "language",
                     *text->language ? text->language : self->view->language);
}

static const heading_text *label_of(const subject_writer *self, heading_number heading)
{
    return thesaurus_best_text(self->thesaurus, heading, TEXT_PREFERRED, self->script);
}

static const char *link_to(const subject_writer *self, heading_number heading)
{
    return arena_printf(self->arena, "%s/subjects%s%s", self->view->root,
                        heading ? "?heading=" : "",
                        heading ? thesaurus_id(self->arena, self->thesaurus, heading) : "");
}

static json_t *heading_values(const subject_writer *self, heading_number heading)
{
    size_t count = count_of(self, heading);
    json_t *values = text_values(self, label_of(self, heading));
    json_object_set_new(values, "link", json_string(link_to(self, heading)));
    json_object_set_new(values, "count", count ? json_integer((json_int_t)count) : json_false());
    return values;
}

/* ---- The list of headings ---- */

static json_t *list_examples(const subject_writer *self, heading_number heading)
{
    heading_range below = thesaurus_sorted_narrower(self->thesaurus, heading, self->view->language);
    json_t *examples = json_array();
    for (size_t i = 0; i < below.count && json_array_size(examples) < MOST_EXAMPLES; i++)
        if (count_of(self, below.numbers[i]) > 0)
            json_array_append_new(examples, heading_values(self, below.numbers[i]));
    return examples;
}

/* A heading that has been found is shown with the one above it, to tell it from its namesakes. */
static json_t *row_values(const subject_writer *self, heading_number heading, bool is_filled)
{
    heading_number parent =
        self->view->typed ? thesaurus_parent(self->thesaurus, heading) : THESAURUS_TOP;
    json_t *values = heading_values(self, heading);
    json_object_set_new(values, "under",
                        parent ? text_values(self, label_of(self, parent)) : json_false());
    if (is_filled && !self->view->typed)
        json_object_set_new(values, "examples", list_examples(self, heading));
    return values;
}

static const char *page_link(const subject_writer *self, size_t start)
{
    const subject_view *view = self->view;
    const char *first = view->typed ? arena_printf(self->arena, "%s/subjects?find=%s", view->root,
                                                   form_encode(self->arena, view->typed))
                                    : link_to(self, view->heading);
    return start <= 1 ? first
                      : arena_printf(self->arena, "%s%cstart=%zu", first,
                                     strchr(first, '?') ? '&' : '?', start);
}

/* The headings that have resources come before all those that have none. A page past the end is
 * taken for the last. */
static json_t *list_values(const subject_writer *self, heading_range all)
{
    size_t last_start = (MAX(all.count, 1) - 1) / HEADINGS_IN_PAGE * HEADINGS_IN_PAGE + 1;
    size_t start = self->view->start > all.count ? last_start : self->view->start;
    size_t end = start + HEADINGS_IN_PAGE;
    json_t *lists[] = {json_array(), json_array()};
    size_t position = 1;
    for (int is_filled = 1; is_filled >= 0; is_filled--)
        for (size_t i = 0; i < all.count && position < end; i++)
            if ((count_of(self, all.numbers[i]) > 0) == is_filled && position++ >= start)
                json_array_append_new(lists[is_filled],
                                      row_values(self, all.numbers[i], is_filled));
    return json_pack("{s:o, s:o, s:b, s:b, s:I, s:I, s:I, s:s?, s:s?}", "filled", lists[1], "empty",
                     lists[0], "has_list", all.count > 0, "is_paged", start > 1 || end <= all.count,
                     "first", (json_int_t)start, "last", (json_int_t)position - 1, "total",
                     (json_int_t)all.count, "previous",
                     start > 1 ? page_link(self, start - MIN(start, HEADINGS_IN_PAGE)) : NULL,
                     "next", end <= all.count ? page_link(self, end) : NULL);
}

static json_t *found_values(const subject_writer *self)
{
    g_autoptr(GArray) found = thesaurus_find(self->thesaurus, self->view->typed, MOST_FOUND + 1);
    json_t *values = list_values(
        self, (heading_range){(heading_number *)found->data, MIN(found->len, MOST_FOUND)});
    json_object_set_new(values, "has_more", json_boolean(found->len > MOST_FOUND));
    return values;
}

/* ---- One heading ---- */

static json_t *list_path(const subject_writer *self, heading_number heading)
{
    json_t *path = json_array();
    while ((heading = thesaurus_parent(self->thesaurus, heading)) &&
           json_array_size(path) < MOST_IN_PATH)
        json_array_insert_new(path, 0, heading_values(self, heading));
    return path;
}

/* It leaves out the top, and the heading that the path has. */
static json_t *list_linked(const subject_writer *self, heading_number heading, heading_link kind)
{
    heading_range linked = thesaurus_links(self->thesaurus, heading, kind);
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof heading);
    FOR_EACH_IN (const heading_number, each, linked.numbers, linked.count)
        if (*each && (kind != LINK_BROADER || *each != thesaurus_parent(self->thesaurus, heading)))
            g_array_append_vals(shown, each, 1);
    thesaurus_sort(self->thesaurus, shown, self->view->language);
    json_t *all = json_array();
    for (guint i = 0; i < MIN(shown->len, MOST_BESIDE); i++)
        json_array_append_new(all, heading_values(self, g_array_index(shown, heading_number, i)));
    return all;
}

/* Gives those in the language that suits the reader best, and those without a language. */
static json_t *list_texts(const subject_writer *self, heading_number heading,
                          heading_text_kind kind)
{
    const heading_text *best = thesaurus_best_text(self->thesaurus, heading, kind, self->script);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *all = json_array();
    for (const heading_text *each = thesaurus_texts(self->thesaurus, heading);
         each && json_array_size(all) < MOST_BESIDE; each = each->next)
        if (each->kind == kind && (!*each->script || g_str_equal(each->script, best->script)) &&
            g_hash_table_add(seen, (char *)each->text))
            json_array_append_new(all, text_values(self, each));
    return all;
}

/* ---- On to the catalogues ---- */

/* A store that has not answered is judged by how it is filled. */
static bool is_catalogue(const store_subjects *store)
{
    const harvest_settings *origin = source_harvests(store->report.source);
    return store->index ? !subject_index_is_whole_store(store->index) : !origin || !origin->site;
}

/* Gives the parameter that leaves out the other stores, or NULL if no source would be left. */
static const char *only_catalogues(const subject_writer *self)
{
    const GArray *stores = self->view->stores;
    g_autoptr(GString) names = g_string_new(NULL);
    size_t left = 0;
    for (guint i = 0; i < self->view->sources->len; i++)
        left += !((const source_settings *)self->view->sources->pdata[i])->is_authority;
    FOR_EACH_IN (const store_subjects, each, (store_subjects *)stores->data, stores->len) {
        if (is_catalogue(each))
            continue;
        g_string_append_printf(names, "%s%s", names->len ? "+" : "&" WITHOUT_KEY "=",
                               form_encode(self->arena, each->report.source->name));
        left--;
    }
    return left > 0 ? arena_strdup(self->arena, names->str) : NULL;
}

/* A catalogue keeps a heading's subdivisions in subfields, which a phrase may not run across. */
static const char *clause_for(const subject_writer *self, const char *label)
{
    g_autoptr(GString) words = g_string_new(label);
    bool is_subdivided = g_string_replace(words, "--", " ", 0) > 0;
    g_autofree char *straight = cql_lenient_straighten(words->str, "\"");
    return cql_clause_with_relation(self->arena, "dc.subject", is_subdivided ? "all" : "=",
                                    text_squeeze(self->arena, straight));
}

static json_t *search_link(const subject_writer *self, const char *query, const char *rest)
{
    return json_sprintf("%s/?query=%s%s", self->view->root, form_encode(self->arena, query), rest);
}

/* Gives its different preferred labels, and first that in the reader's language. */
static GPtrArray *labels_to_search(const subject_writer *self, heading_number heading)
{
    GPtrArray *labels = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const heading_text *own = label_of(self, heading);
    g_hash_table_add(seen, (char *)own->text);
    g_ptr_array_add(labels, (void *)own);
    for (const heading_text *each = thesaurus_texts(self->thesaurus, heading);
         each && labels->len < MOST_SEARCHED_LABELS; each = each->next)
        if (each->kind == TEXT_PREFERRED && strlen(each->text) <= LONGEST_SEARCHED_LABEL &&
            g_hash_table_add(seen, (char *)each->text))
            g_ptr_array_add(labels, (void *)each);
    return labels;
}

/* Each label has a link of its own too, since a catalogue may refuse the letters of another. */
static json_t *catalogue_values(const subject_writer *self, heading_number heading)
{
    const char *rest = only_catalogues(self);
    if (!rest)
        return json_false();
    g_autoptr(GPtrArray) labels = labels_to_search(self, heading);
    g_autoptr(GString) query = g_string_new(NULL);
    json_t *links = json_array();
    for (guint i = 0; i < labels->len; i++) {
        const char *clause = clause_for(self, ((const heading_text *)labels->pdata[i])->text);
        g_string_append_printf(query, "%s%s", i > 0 ? " or " : "", clause);
        if (labels->len == 1)
            break;
        json_t *values = text_values(self, labels->pdata[i]);
        json_object_set_new(values, "link", search_link(self, clause, rest));
        json_array_append_new(links, values);
    }
    return json_pack("{s:o, s:o}", "link", search_link(self, query->str, rest), "labels", links);
}

/* The count is of records, so the list has a row for each edition. */
static json_t *chosen_values(const subject_writer *self, heading_number heading)
{
    json_t *values = heading_values(self, heading);
    json_object_update_new(
        values, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "path", list_path(self, heading),
                          "broader", list_linked(self, heading, LINK_BROADER), "related",
                          list_linked(self, heading, LINK_RELATED), "variants",
                          list_texts(self, heading, TEXT_VARIANT), "notes",
                          list_texts(self, heading, TEXT_NOTE), "catalogues",
                          catalogue_values(self, heading), "resources",
                          json_sprintf("%s/?" HEADING_KEY "=%s&group=none", self->view->root,
                                       thesaurus_id(self->arena, self->thesaurus, heading))));
    return values;
}

json_t *subject_values(const subject_view *view)
{
    g_autoptr(arena) scratch = arena_new();
    subject_writer self = {view, view->thesaurus, thesaurus_script_of(scratch, view->language),
                           scratch};
    if (view->typed)
        return found_values(&self);
    json_t *values = list_values(
        &self, thesaurus_sorted_narrower(view->thesaurus, view->heading, view->language));
    if (view->heading != THESAURUS_TOP) {
        json_object_set_new(values, "chosen", chosen_values(&self, view->heading));
        json_object_set_new(values, "heading", json_string(label_of(&self, view->heading)->text));
    }
    return values;
}
