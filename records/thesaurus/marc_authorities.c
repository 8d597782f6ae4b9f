/* A record names its broader, narrower and related headings by their texts, so a heading is known
 * by its text too. */
#include "records/thesaurus/marc_authorities.h"

#include "base/error.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "records/charset_doubt.h"
#include "records/files/record_file.h"
#include "records/marc/marc_kind.h"
#include "records/marc/marc_text.h"

#define HEADING_CODES "abcdqvxyz"

typedef struct {
    thesaurus_builder *builder;
    bool lists_subjects;
    bool lists_names;
    charset_counts charset;
    size_t unread;
} authority_reader;

static bool is_name(const marc_field *field)
{
    return field->tag[1] <= '1';
}

/* Gives THESAURUS_TOP if the field has no text. */
static heading_number heading_in(const authority_reader *self, const marc_record *marc,
                                 const marc_field *field)
{
    const char *text = marc_heading_text(marc, field, HEADING_CODES);
    g_autofree char *key = text ? thesaurus_key(text) : NULL;
    return key ? builder_heading(
                     self->builder,
                     arena_printf(marc->arena, "%s %s", is_name(field) ? "name" : "subject", key))
               : THESAURUS_TOP;
}

static const char *language_in(const marc_field *field, char subfield)
{
    const char *text = field ? marc_subfield_text(field, subfield) : NULL;
    const char *code = text ? language_marc_code(text) : NULL;
    return code ? language_tag(code) : NULL;
}

static void add_link(const authority_reader *self, heading_number heading, const marc_record *marc,
                     const marc_field *field)
{
    const char *control = marc_subfield_text(field, 'w');
    int relation = control ? *control : 'n';
    builder_link(self->builder, heading,
                 relation == 'g'   ? LINK_BROADER
                 : relation == 'h' ? LINK_NARROWER
                                   : LINK_RELATED,
                 heading_in(self, marc, field));
}

/* A 7XX has the same heading in another thesaurus. Some libraries give its language in $9. */
static void read_field(const authority_reader *self, heading_number heading,
                       const marc_record *marc, const marc_field *field, const char *language)
{
    const char *own_language = language_in(field, '9');
    const char *uri = marc_subfield_text(field, marc_is(field, "024") ? 'a' : '0');
    if (marc_is(field, "4XX") || (marc_is(field, "7XX") && field->tag[1] < '8'))
        builder_add_text(
            self->builder, heading,
            marc_is(field, "7XX") && own_language && g_strcmp0(own_language, language) != 0
                ? TEXT_PREFERRED
                : TEXT_VARIANT,
            marc_heading_text(marc, field, HEADING_CODES), own_language ? own_language : language);
    else if (marc_is(field, "5XX"))
        add_link(self, heading, marc, field);
    else if (marc_is(field, "680"))
        builder_add_text(self->builder, heading, TEXT_NOTE, marc_prose(marc, field, "ai"),
                         language);
    else if ((marc_is(field, "024") || marc_is(field, "1XX")) && uri && text_is_web_address(uri))
        builder_add_text(self->builder, heading, TEXT_URI, uri, NULL);
}

/* A subdivision (18X) is not for the directory. */
static bool is_to_list(const authority_reader *self, const marc_field *main)
{
    return (is_name(main) ? self->lists_names : self->lists_subjects) && main->tag[1] != '8';
}

static void read_authority(const authority_reader *self, const marc_record *marc)
{
    const marc_field *main = marc_find(marc, "1XX");
    bool is_deleted = strchr("dosx", marc->leader[LEADER_STATUS]);
    heading_number heading = main && !is_deleted ? heading_in(self, marc, main) : THESAURUS_TOP;
    if (heading == THESAURUS_TOP)
        return;
    const char *language = language_in(marc_find(marc, "040"), 'b');
    builder_data(self->builder, heading)->is_name = is_name(main);
    builder_data(self->builder, heading)->is_listed |= is_to_list(self, main);
    const char *label = marc_heading_text(marc, main, HEADING_CODES);
    const char *without_dashes = marc_text(marc, main, HEADING_CODES);
    builder_add_text(self->builder, heading, TEXT_PREFERRED, label, language);
    if (g_strcmp0(without_dashes, label) != 0)
        builder_add_text(self->builder, heading, TEXT_HIDDEN, without_dashes, language);
    for (const marc_field *field = marc->fields; field; field = field->next)
        read_field(self, heading, marc, field, language);
}

static bool take_record(void *context, record *given, const file_position *position,
                        const char *fault)
{
    (void)position, (void)fault;
    authority_reader *self = context;
    g_autoptr(record) found = given;
    self->unread += !found;
    if (found)
        charset_counts_add(&self->charset, found);
    if (found && record_marc(found)->leader[LEADER_TYPE] == 'z')
        read_authority(self, record_marc(found));
    return true;
}

bool marc_authorities_read(thesaurus_builder *builder, input_file *file, bool lists_subjects,
                           bool lists_names, size_t *unread, GError **error)
{
    authority_reader self = {builder, lists_subjects, .lists_names = lists_names};
    record_sink sink = {
        .syntax = SYNTAX_MARC21, .max_record = G_MAXINT, .take = take_record, .context = &self};
    g_autoptr(GError) fault = NULL;
    if (!record_file_read(file, &sink, &fault) && fault->code != ERROR_NOT_RECORDS &&
        fault->code != ERROR_EMPTY)
        return error_fail(error, "%s", fault->message);
    *unread = self.unread;
    return (charset_counts_confirms(&self.charset) && !charset_counts_refutes(&self.charset)) ||
           error_fail(error, "it is not UTF-8, and does not look like MARC-8; convert it with "
                             "\"yaz-marcdump -f CHARSET -t utf-8 -o marc\"");
}
