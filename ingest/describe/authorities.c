#include "ingest/describe/authorities.h"

#include "base/error.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/xml/reader.h"
#include "records/charset_doubt.h"
#include "records/files/record_file.h"
#include "records/marc/marc_text.h"

#include <string.h>

enum { MOST_WORDS = 12, MOST_CANDIDATES = 5000, SNIFFED_BYTES = 8192, LONGEST_TYPED = 500 };

/* The index has one of these for each word of each form of a heading. */
typedef struct {
    const char *word; /* It points into `form`, at the space before the word. */
    const char *form; /* The heading or a variant of it, folded. */
    const char *heading;
    bool is_name;
} authority_word;

struct authorities {
    GStringChunk *texts;
    GArray *index;          /* Its elements are authority_word, sorted by `word`. */
    charset_counts charset; /* For the file that is being read. */
};

static void add_form(authorities *self, const char *form, const char *heading, bool is_name)
{
    if (!form || !heading)
        return;
    g_autofree char *folded = fold(form);
    authority_word each = {NULL, g_string_chunk_insert(self->texts, folded),
                           g_string_chunk_insert_const(self->texts, heading), is_name};
    each.word = strchr(each.form, ' ');
    for (int i = 0; each.word && i < MOST_WORDS; i++, each.word = strchr(each.word + 1, ' '))
        g_array_append_val(self->index, each);
}

static bool add_record(void *context, record *given, const file_position *position,
                       const char *fault)
{
    (void)position, (void)fault;
    g_autoptr(record) found = given;
    if (found)
        charset_counts_add(&((authorities *)context)->charset, found);
    const marc_record *marc = found ? record_marc(found) : NULL;
    const marc_field *main =
        marc && marc->leader[LEADER_TYPE] == 'z' ? marc_find(marc, "1XX") : NULL;
    bool is_name = main && main->tag[1] <= '1';
    for (const marc_field *field = main ? marc->fields : NULL; field; field = field->next)
        if (field == main || marc_is(field, "4XX"))
            add_form(context, marc_text(marc, field, "abcdqvxyz"),
                     marc_text(marc, main, "abcdqvxyz"), is_name);
    return true;
}

static const char *label_of(arena *arena, const xmlNode *label)
{
    return text_tidy(arena, xml_content(arena, label), NULL);
}

/* Each label leads to the preferred label in its own language, or else to the first preferred
 * label. */
static void add_concept(authorities *self, arena *arena, xmlNode *concept)
{
    for (xmlNode *each = xmlFirstElementChild(concept); each; each = xmlNextElementSibling(each)) {
        add_concept(self, arena, each);
        if (!text_is_one_of((const char *)each->name, "prefLabel altLabel hiddenLabel") ||
            xml_is_named(concept, "ConceptScheme"))
            continue;
        const xmlNode *preferred = xml_child(concept, "prefLabel");
        for (const xmlNode *other = preferred; other; other = other->next)
            if (xml_is_named(other, "prefLabel") &&
                g_strcmp0(xml_property(arena, other, "lang"), xml_property(arena, each, "lang")) ==
                    0)
                preferred = other;
        add_form(self, label_of(arena, each), preferred ? label_of(arena, preferred) : NULL, false);
    }
}

/* Each child of the top element is read when it ends, and then freed. */
static void end_element(xml_parser *parser, xmlNode *element)
{
    if (element->parent != xmlDocGetRootElement(element->doc))
        return;
    g_autoptr(arena) scratch = arena_new();
    add_concept(parser->context, scratch, element);
    xml_parser_discard(element);
}

static bool add_skos(authorities *self, input_file *file, GError **error)
{
    xml_parser parser = {
        .kind = XML_KIND_DOCUMENT, .input = file, .on_end = end_element, .context = self};
    g_autoptr(GError) fault = NULL;
    xmlFreeDoc(xml_parser_read(&parser, &fault));
    return !fault || error_fail(error, "it is %s: %s", xml_fault_name(fault), fault->message);
}

static bool add_file(authorities *self, const char *path, GError **error)
{
    g_autoptr(input_file) file = input_file_open(path, error);
    if (!file)
        return false;
    size_t length;
    const char *start = input_file_view(file, 0, SNIFFED_BYTES, &length);
    guint before = self->index->len;
    self->charset = (charset_counts){0};
    g_autoptr(GError) fault = NULL;
    if (g_strstr_len(start, (gssize)MIN(length, SNIFFED_BYTES), ":RDF"))
        add_skos(self, file, &fault);
    else
        record_file_read(file,
                         &(record_sink){.syntax = SYNTAX_MARC21,
                                        .max_record = G_MAXINT,
                                        .take = add_record,
                                        .context = self},
                         NULL);
    if (!input_file_check(file, error))
        return false;
    if (fault)
        return error_fail(error, "%s", fault->message);
    if (!charset_counts_confirms(&self->charset) || charset_counts_refutes(&self->charset))
        return error_fail(error, "it is not UTF-8, and does not look like MARC-8; convert it with "
                                 "\"yaz-marcdump -f CHARSET -t utf-8 -o marc\"");
    return self->index->len > before ||
           error_fail(error, "it has neither SKOS in RDF/XML nor MARC 21 authority records");
}

static int by_word(const void *a, const void *b)
{
    return strcmp(((const authority_word *)a)->word, ((const authority_word *)b)->word);
}

authorities *authorities_load(const describing_settings *settings, GError **error)
{
    authorities *self = g_new(authorities, 1);
    *self = (authorities){.texts = g_string_chunk_new(1 << 16),
                          .index = g_array_new(false, false, sizeof(authority_word))};
    for (const path_list *each = settings->authorities; each; each = each->next) {
        if (!add_file(self, each->path, error)) {
            g_prefix_error(error, "%s: describe: %s: ", settings->where, each->path);
            authorities_free(self);
            return NULL;
        }
    }
    g_array_sort(self->index, by_word);
    return self;
}

void authorities_free(authorities *authorities)
{
    g_string_chunk_free(authorities->texts);
    g_array_unref(authorities->index);
    g_free(authorities);
}

/* Gives the position of the first word in the index that is not less than this one. */
static guint first_from(const authorities *self, const char *word)
{
    guint low = 0;
    for (guint high = self->index->len; low < high;) {
        guint middle = (low + high) / 2;
        if (strcmp(g_array_index(self->index, authority_word, middle).word, word) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_all(const char *form, char **words)
{
    while (*words && strstr(form, *words))
        words++;
    return !*words;
}

/* Each word keeps the space before it, so that it matches only at the start of another. */
static char **split_before_spaces(const char *folded)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t length; *folded; folded += length) {
        length = 1 + strcspn(folded + 1, " ");
        g_autofree char *word = g_strndup(folded, length);
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

/* Forms that begin with all that was typed come first, and then the others. */
void authorities_suggest(const authorities *authorities, const char *typed, bool only_names,
                         size_t most, GPtrArray *headings)
{
    g_autofree char *start = g_strndup(typed, text_cut(typed, strlen(typed), LONGEST_TYPED));
    g_autofree char *folded = fold(start);
    g_auto(GStrv) words = split_before_spaces(folded);
    const char *longest = "";
    for (char **word = words; *word; word++)
        longest = strlen(*word) > strlen(longest) ? *word : longest;
    const GArray *index = authorities->index;
    for (int pass = 0; pass < 2 && *longest; pass++) {
        const char *key = pass == 0 ? folded : longest;
        guint first = first_from(authorities, key);
        for (guint i = first; i < MIN(index->len, first + MOST_CANDIDATES) && headings->len < most;
             i++) {
            const authority_word *each = &g_array_index(index, authority_word, i);
            if (!g_str_has_prefix(each->word, key))
                break;
            if ((pass == 0 ? each->word == each->form : has_all(each->form, words)) &&
                (each->is_name || !only_names) && !g_ptr_array_find(headings, each->heading, NULL))
                g_ptr_array_add(headings, (char *)each->heading);
        }
    }
}
