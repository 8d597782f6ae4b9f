#include "records/formats/ccf_segments.h"

#include "base/text/text.h"

#include <string.h>

/* The bibliographic levels, each of which may be part of a later one: a component part, a
 * monograph, a monograph in several volumes, a made-up collection and a serial. */
#define LEVELS "amces"

enum { ITEM_ITSELF = 0, NO_SEGMENT = -1 };

static const marc_field *find_field(const marc_record *ccf, int segment, const char *tag)
{
    const marc_field *field = ccf->fields;
    while (field && !(field->segment == segment && marc_is(field, tag)))
        field = field->next;
    return field;
}

static const char *find_text(const marc_record *ccf, int segment, const char *tag, char code)
{
    const char *text = marc_subfield_text(find_field(ccf, segment, tag), code);
    text = text ? text_squeeze(ccf->arena, text) : "";
    return *text ? text : NULL;
}

const char *ccf_text(const marc_record *ccf, const char *tag, char code)
{
    return find_text(ccf, ITEM_ITSELF, tag, code);
}

/* Gives a place in LEVELS, or NULL. Without a 015, the kind of link or of number shows it. */
static const char *level_of(const marc_record *ccf, int segment)
{
    static const struct {
        const char *tag;
        char level;
    } signs[] = {{"081", 'm'}, {"082", 'c'}, {"083", 's'}, {"100", 'm'}, {"101", 's'}};

    const char *stated =
        segment == ITEM_ITSELF ? ccf->leader + LEADER_LEVEL : find_text(ccf, segment, "015", 'A');
    const char *level = stated ? strchr(LEVELS, g_ascii_tolower(*stated)) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(signs) && !level && segment != ITEM_ITSELF; i++)
        level = find_field(ccf, segment, signs[i].tag) ? strchr(LEVELS, signs[i].level) : NULL;
    return level;
}

static int rank_of(const char *level)
{
    return level ? (int)(strlen(LEVELS) - strlen(level)) : (int)strlen(LEVELS);
}

static bool is_component(const marc_record *ccf)
{
    return g_ascii_tolower(ccf->leader[LEADER_LEVEL]) == 'a';
}

/* A 085 links items such as an original and its translation. It may stand at either end. */
static bool is_horizontal(const marc_record *ccf, int segment)
{
    for (const marc_field *field = ccf->fields; field; field = field->next) {
        const char *other = marc_is(field, "085") ? marc_subfield_text(field, 'B') : NULL;
        if (marc_is(field, "085") &&
            (field->segment == segment ? !other || *other == '0'
                                       : !field->segment && other && *other == segment))
            return true;
    }
    return false;
}

/* Gives above 0 if the segment's item contains the record's, below 0 if it is a part of that, and
 * otherwise 0. An article's segment that has no level is taken for its host. */
static int levels_above(const marc_record *ccf, int segment)
{
    const char *own = level_of(ccf, ITEM_ITSELF);
    const char *other = level_of(ccf, segment);
    bool is_known = own && (other || is_component(ccf));
    return is_known && !is_horizontal(ccf, segment) ? rank_of(other) - rank_of(own) : 0;
}

/* Gives the identifiers of the further segments, in the order of the record. */
static const char *list_segments(const marc_record *ccf)
{
    char *found = arena_array(ccf->arena, char, G_MAXINT8 + 1);
    for (const marc_field *field = ccf->fields; field; field = field->next)
        if (!strchr(found, field->segment))
            found[strlen(found)] = field->segment;
    return found;
}

/* For a chapter, that is its book, and not the series of the book. */
static int nearest_host(const marc_record *ccf)
{
    int host = NO_SEGMENT;
    int least = G_MAXINT;
    for (const char *each = list_segments(ccf); *each; each++) {
        int height = levels_above(ccf, *each);
        bool is_named = find_field(ccf, *each, "20X") || find_field(ccf, *each, "10X");
        if (is_named && height > 0 && height < least) {
            host = (guchar)*each;
            least = height;
        }
    }
    return host;
}

/* What is said of the item's place in its host may stand in its own segment, in the host's, or in
 * one between them, such as that of a journal's issue. */
static const char *find_up_to_host(const marc_record *ccf, int host, const char *tag, char code)
{
    const char *text = ccf_text(ccf, tag, code);
    int most = host == NO_SEGMENT ? 0 : levels_above(ccf, host);
    for (int height = 1; height <= most; height++)
        for (const char *each = list_segments(ccf); *each && !text; each++)
            text = levels_above(ccf, *each) == height ? find_text(ccf, *each, tag, code) : NULL;
    return text;
}

const char *ccf_date(const marc_record *ccf)
{
    const char *own = ccf_text(ccf, "440", 'A');
    if (own || !is_component(ccf))
        return own;
    /* A journal's span of years, such as "19500000-", does not date its article. */
    const char *date = find_up_to_host(ccf, nearest_host(ccf), "440", 'A');
    return date && !strchr(date, '-') ? date : NULL;
}

static const char *joined(arena *arena, const char *one, const char *between, const char *other)
{
    return one && other ? arena_printf(arena, "%s%s%s", one, between, other) : one ? one : other;
}

/* Bare numbers get captions, since a citation is read from this text. */
static const char *numbering(const marc_record *ccf, int host)
{
    const char *volume = find_up_to_host(ccf, host, "490", 'A');
    const char *pages = find_up_to_host(ccf, host, "490", 'B');
    if (volume && is_component(ccf) && !volume[strspn(volume, DIGITS)])
        volume = joined(ccf->arena, "vol.", " ", volume);
    if (pages && !pages[strspn(pages, DIGITS "- ")])
        pages = joined(ccf->arena, "p.", " ", pages);
    return joined(ccf->arena, volume, ", ", pages);
}

static void add_item(marc_record *ccf, int segment, const char *tag, const char *numbers)
{
    const char *level = segment == NO_SEGMENT ? NULL : level_of(ccf, segment);
    const char *title = find_text(ccf, segment, "200", 'A');
    const marc_subfield parts[] = {
        {.code = '7',
         .text = !level          ? NULL
                 : *level == 's' ? "nnas"
                 : *level == 'a' ? "nnaa"
                                 : "nnam"},
        {.code = 't', .text = title ? title : find_text(ccf, segment, "201", 'A')},
        {.code = 'd',
         .text = joined(ccf->arena, find_text(ccf, segment, "400", 'A'), " : ",
                        find_text(ccf, segment, "400", 'B'))},
        {.code = 'x', .text = find_text(ccf, segment, "101", 'A')},
        {.code = 'z', .text = find_text(ccf, segment, "100", 'A')},
        {.code = 'g', .text = numbers},
    };
    if (!parts[1].text && !numbers && !find_field(ccf, segment, "10X"))
        return;
    marc_add_field(ccf, tag, ' ', ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].text)
            marc_add_subfield(ccf, parts[i].code, parts[i].text);
}

static const char *tag_for(const marc_record *ccf, int segment, bool is_nearest)
{
    int height = levels_above(ccf, segment);
    const char *level = level_of(ccf, segment);
    if (height <= 0)
        return height < 0 ? CCF_PART : CCF_RELATED;
    return level && *level == 's' && !(is_nearest && is_component(ccf)) ? CCF_SERIES : CCF_HOST;
}

void ccf_add_related_items(marc_record *ccf)
{
    int host = nearest_host(ccf);
    if (host != NO_SEGMENT)
        add_item(ccf, host, tag_for(ccf, host, true), numbering(ccf, host));
    else if (is_component(ccf))
        add_item(ccf, host, CCF_HOST, numbering(ccf, host));
    for (const char *each = list_segments(ccf); *each; each++)
        if (*each != host)
            add_item(ccf, *each, tag_for(ccf, *each, false), NULL);
}
