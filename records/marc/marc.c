#include "records/marc/marc.h"

#include "base/simd.h"
#include "base/text/text.h"

#include <string.h>

#define BLANK_LEADER "00000nam a2200000   4500"
/* This shows what MARCXML allows at each position of the leader: 9 is a digit, a is a letter or a
 * digit, and _ is one of those or a blank. The positions with a dot describe the layout and the
 * charset, and always keep the values of BLANK_LEADER. */
#define LEADER_SHAPE "99999_a__...99999___...."

/* A field with an illegal tag is kept as an 887, which is for "Non-MARC information". */
#define STRAY_TAG "887"

marc_record *marc_new(arena *arena)
{
    marc_record *marc = arena_array(arena, marc_record, 1);
    *marc = (marc_record){.arena = arena, .leader = BLANK_LEADER};
    return marc;
}

/* Aleph and printed manuals write a blank as a visible character, such as ^ or #. */
static bool is_blank(char c)
{
    return !g_ascii_isalnum(c) && (c == '\0' || c == ' ' || strchr("#^-_\\|", c));
}

void marc_set_leader(marc_record *marc, const char *leader, size_t length)
{
    for (size_t i = 0; i < MIN(length, MARC_LEADER_LENGTH); i++) {
        char shape = LEADER_SHAPE[i];
        if (shape == '9' ? g_ascii_isdigit(leader[i]) : shape != '.' && g_ascii_isalnum(leader[i]))
            marc->leader[i] = leader[i];
        else if (shape == '_')
            marc->leader[i] = ' ';
        if (shape != '.' && marc->leader[i] != leader[i] && !is_blank(leader[i]))
            marc->repairs++;
    }
}

static bool is_data_tag(const char *tag)
{
    if (marc_tag_number(tag) >= 10)
        return true;
    bool upper = false;
    bool lower = false;
    for (size_t i = 0; i < MARC_TAG_LENGTH; i++) {
        if (!g_ascii_isalnum(tag[i]))
            return false;
        upper |= g_ascii_isupper(tag[i]);
        lower |= g_ascii_islower(tag[i]);
    }
    return !(upper && lower) && !(tag[0] == '0' && tag[1] == '0');
}

static inline marc_field *append(marc_record *marc, marc_field **first, marc_field **last,
                                 const char *tag)
{
    marc_field *field = arena_array(marc->arena, marc_field, 1);
    memcpy(field->tag, tag, MARC_TAG_LENGTH);
    memcpy(field->role, tag, MARC_TAG_LENGTH);
    *(*last ? &(*last)->next : first) = field;
    return *last = field;
}

static void insert_in_order(marc_field **first, marc_field **last, marc_field *field)
{
    while (*first && strcmp((*first)->tag, field->tag) <= 0)
        first = &(*first)->next;
    field->next = *first;
    *first = field;
    *last = field->next ? *last : field;
}

static const char *take_control(marc_record *marc, const char *tag)
{
    const char *text = marc_control(marc, tag);
    marc->last_control = NULL;
    for (marc_field **link = &marc->controls; *link;) {
        if (marc_is(*link, tag))
            *link = (*link)->next;
        else
            link = &(marc->last_control = *link)->next;
    }
    return text;
}

void marc_set_id(marc_record *marc, const char *id)
{
    if (g_strcmp0(marc_control(marc, "001"), id) == 0)
        return;
    const char *before = take_control(marc, "001");
    const char *agency = before ? take_control(marc, "003") : NULL;
    marc_record *added = marc_new(marc->arena);
    append(added, &added->controls, &added->last_control, "001")->text = id;
    insert_in_order(&marc->controls, &marc->last_control, added->controls);
    if (!before)
        return;
    marc_add_field(added, "035", ' ', ' ');
    marc_add_subfield(added, 'a',
                      agency ? arena_printf(marc->arena, "(%s)%s", agency, before) : before);
    insert_in_order(&marc->fields, &marc->last_field, added->fields);
}

void marc_add_control(marc_record *marc, const char *tag, const char *text)
{
    if (marc_is_control_tag(tag)) {
        append(marc, &marc->controls, &marc->last_control, tag)->text = text;
    } else {
        marc_add_field(marc, tag, ' ', ' ');
        marc_add_subfield(marc, 'a', text);
    }
}

static inline char legal_indicator(marc_record *marc, char indicator)
{
    if (marc_is_legal_indicator(indicator))
        return indicator;
    marc->repairs += !is_blank(indicator);
    return g_ascii_isupper(indicator) ? g_ascii_tolower(indicator) : ' ';
}

void marc_add_field(marc_record *marc, const char *tag, char first, char second)
{
    bool legal = is_data_tag(tag);
    marc->repairs += !legal;
    marc_field *field = append(marc, &marc->fields, &marc->last_field, legal ? tag : STRAY_TAG);
    field->indicators[0] = legal_indicator(marc, first);
    field->indicators[1] = legal_indicator(marc, second);
    marc->last_subfield = NULL;
}

void marc_add_subfield(marc_record *marc, char code, const char *text)
{
    bool legal = marc_is_legal_code(code);
    marc->repairs += !legal;

    marc_field *field = marc->last_field;
    marc_subfield *subfield = arena_reserve(marc->arena, sizeof *subfield);
    *subfield = (marc_subfield){.code = legal ? code : '?', .text = text};
    *(marc->last_subfield ? &marc->last_subfield->next : &field->subfields) = subfield;
    marc->last_subfield = subfield;

    if (code == '6')
        marc_read_linkage(field, text);
}

void marc_read_linkage(marc_field *field, const char *text)
{
    if (marc_is(field, "880") && strspn(text, DIGITS) >= MARC_TAG_LENGTH)
        memcpy(field->role, text, MARC_TAG_LENGTH);
}

const char *marc_control(const marc_record *marc, const char *tag)
{
    for (const marc_field *field = marc->controls; field; field = field->next)
        if (marc_is(field, tag))
            return field->text;
    return NULL;
}

const marc_field *marc_find(const marc_record *marc, const char *tag)
{
    const marc_field *linked = NULL;
    char first = tag[0];
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (field->role[0] != first || !marc_is(field, tag))
            continue;
        if (memcmp(field->tag, field->role, sizeof field->tag) == 0)
            return field;
        linked = linked ? linked : field;
    }
    return linked;
}

const char *marc_subfield_text(const marc_field *field, char code)
{
    for (const marc_subfield *part = field ? field->subfields : NULL; part; part = part->next)
        if (part->code == code)
            return part->text;
    return NULL;
}

const char *marc_fixed(const marc_record *marc, size_t start, size_t length)
{
    const char *fixed = marc_control(marc, "008");
    const char *end = fixed ? fixed + strlen(fixed) : NULL;
    if (!fixed || (size_t)(end - fixed) < start + length || is_blank(fixed[start]) ||
        simd_find(fixed, end, simd_not_ascii) < end)
        return NULL;
    return arena_strndup(marc->arena, fixed + start, length);
}
