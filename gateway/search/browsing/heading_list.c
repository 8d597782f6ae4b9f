#include "gateway/search/browsing/heading_list.h"

#include "base/for_each.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/lenient.h"
#include "cql/local_indexes.h"

#include <string.h>

enum { MOST_SCANS = 5, LONGEST_TERM = 2000 };

typedef struct {
    const char *term;   /* What a scan goes on from. */
    const char *sought; /* What a search finds it by. */
    const char *text;
    const char *key; /* Terms with the same key are one heading. */
    /* The key at which it is listed. If its source files it in an odd place, this is the key of the
     * term that follows it there, so that it holds up none of the others. */
    const char *turn;
    size_t records;
    bool is_exact;
    bool is_as_written; /* Its text is not merely a catalogue's normalised form. */
} source_term;

struct heading_list {
    arena *arena;
    const heading_page_spec *spec;
    heading_position start;
    source_term *ahead; /* The terms beyond `start`, the nearest first. */
    size_t count;
    size_t taken;       /* How many of them are on the page. */
    const char *behind; /* The nearest term on the other side of `start`, or NULL. */
    size_t scans;
    bool is_ended; /* The source has no term beyond these. */
};

/* ---- Reading one source ---- */

static const char *key_of(const heading_list *self, const char *text)
{
    const char *respelt = local_index_spelling(self->arena, self->spec->fields, text);
    return arena_take(self->arena, fold(respelt ? respelt : text));
}

heading_list *heading_list_new(arena *arena, const heading_page_spec *spec, heading_position start)
{
    heading_list self = {arena, spec, start.term ? start : (heading_position){spec->from, false},
                         .count = 0};
    return arena_memdup(arena, &self, sizeof self);
}

/* The position beyond the first `count` terms. */
static heading_position position_after(const heading_list *self, size_t count)
{
    bool is_backward = self->spec->is_backward;
    if (count > 0)
        return (heading_position){self->ahead[count - 1].term, !is_backward};
    if (self->count > 0)
        return (heading_position){self->ahead[0].term, is_backward};
    return (heading_position){self->behind, !is_backward};
}

static heading_position scan_start(const heading_list *self)
{
    return self->count > 0 ? position_after(self, self->count) : self->start;
}

/* One more term at each end of the page shows whether the list goes on there. */
bool heading_list_next_scan(const heading_list *self, heading_scan *scan)
{
    heading_position start = scan_start(self);
    size_t wanted = self->spec->size + 1;
    *scan = self->spec->is_backward
                ? (heading_scan){start.term, wanted, 1 + start.is_after}
                : (heading_scan){start.term, *start.term != '\0', wanted + start.is_after};
    return !self->is_ended && self->count < wanted && self->scans < MOST_SCANS;
}

/* Zebra writes @ for each byte of a letter or accent that it does not know, but reads @ as a space.
 * Any other unknown letters with as many bytes lead back to the term, and this puts such in. */
static const char *with_stand_ins(arena *arena, const char *value)
{
    static const char two_bytes[] = "\u0294";
    static const char three_bytes[] = "\u1D24";
    g_autoptr(GString) out = g_string_new(value);
    g_string_replace(out, "@@", two_bytes, 0);
    g_string_replace(out, arena_printf(arena, "%s@", two_bytes), three_bytes, 0);
    return arena_strdup(arena, out->str);
}

/* A query's curly quotes are made straight, and a catalogue may take them for letters. */
static bool has_curly_quote(const char *text)
{
    g_autofree char *sent = cql_lenient_straighten(text, "\"");
    return !g_str_equal(sent, text);
}

/* A query has each accent joined to its letter, and a record may have them apart. */
static bool has_accent(const char *text)
{
    g_autofree char *apart = g_utf8_normalize(text, -1, G_NORMALIZE_NFD);
    return g_strcmp0(apart, text) != 0;
}

/* An @ that is left over is a real one, or stands for a letter in a charset of single bytes. */
static void read_unknown_letters(const heading_list *self, source_term *term)
{
    const char *text = term->text;
    const char *stand_in = with_stand_ins(self->arena, term->term);
    bool may_differ = has_curly_quote(text) || has_accent(text) || strstr(text, "@@");
    term->term = strchr(stand_in, '@') ? text : stand_in;
    term->sought = may_differ ? term->term : text;
    term->key = key_of(self, text);
}

/* A catalogue's heading often ends with the punctuation that led to the next subfield. */
static const char *text_to_show(arena *arena, const char *text)
{
    char *shown = text_tidy(
        arena, arena_strndup(arena, text, text_cut(text, strlen(text), LONGEST_TERM)), NULL);
    for (size_t end = strlen(shown); end > 1 && strchr(" ,:;/=", shown[end - 1]);)
        shown[--end] = '\0';
    return shown;
}

/* Leaves out what a search could not find. */
static bool read_term(const heading_list *self, heading_reply reply, size_t index,
                      source_term *term)
{
    const scan_term *given = &g_array_index(reply.terms, scan_term, index);
    if ((given->counted && given->count == 0) || strlen(given->value) > LONGEST_TERM)
        return false;
    const char *value = text_tidy(self->arena, given->value, NULL);
    const char *text =
        text_to_show(self->arena, given->display && *given->display ? given->display : value);
    *term = (source_term){.term = value, .sought = value, .text = text};
    term->key = key_of(self, value);
    if (!reply.is_from_store && strchr(value, '@'))
        read_unknown_letters(self, term);
    term->is_exact = reply.is_from_store || (!reply.lacks_exact && !has_curly_quote(term->sought));
    term->records = given->counted && term->is_exact ? given->count : 0;
    term->is_as_written = *term->key && !g_str_equal(text, term->key + 1);
    return *term->key;
}

/* Returns how many of the terms come before the position. */
static size_t find_position(const heading_list *self, const source_term *terms, size_t count,
                            heading_position position, size_t asked_before)
{
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(terms[i].term, position.term))
            return i + position.is_after;
    const char *key = key_of(self, position.term);
    size_t before = MIN(count, asked_before);
    /* The list may begin with fewer terms than were asked for before the position. But a term that
     * is filed in an odd place is no sign of that. */
    while (before > 0 && strcmp(terms[before - 1].key, key) >= 0 &&
           (before == count || strcmp(terms[before - 1].key, terms[before].key) <= 0))
        before--;
    return before + (position.is_after && before < count && g_str_equal(terms[before].key, key));
}

static void add_ahead(heading_list *self, const source_term *term)
{
    self->ahead = arena_grow(self->arena, self->ahead, self->count, sizeof *term);
    self->ahead[self->count++] = *term;
}

static bool begins_in_other_script(const char *key)
{
    gunichar first = *key ? g_utf8_get_char(key + 1) : 0;
    return g_unichar_isalpha(first) && g_unichar_get_script(first) != G_UNICODE_SCRIPT_LATIN &&
           g_unichar_get_script(first) != G_UNICODE_SCRIPT_COMMON;
}

/* A catalogue that does not know the script of what was typed, such as Chinese, begins at its own
 * first heading. That shows in headings in Latin letters after the typed text. */
static bool has_begun_anew(const heading_list *self, const source_term *after, size_t count)
{
    if (self->spec->is_backward || self->scans > 0 || self->start.term != self->spec->from ||
        !begins_in_other_script(key_of(self, self->start.term)))
        return false;
    FOR_EACH_IN (const source_term, each, after, count)
        if (!begins_in_other_script(each->key))
            return true;
    return false;
}

/* Keeps those terms that do come after the typed text, and asks the source no further. */
static void end_with_later_terms(heading_list *self, const source_term *terms, size_t count)
{
    const char *typed = key_of(self, self->start.term);
    FOR_EACH_IN (const source_term, each, terms, count)
        if (strcmp(each->key, typed) >= 0)
            add_ahead(self, each);
    self->is_ended = true;
}

void heading_list_add(heading_list *self, heading_reply reply)
{
    heading_scan asked;
    heading_list_next_scan(self, &asked);
    size_t most = reply.terms ? MIN(reply.terms->len, asked.before + asked.after) : 0;
    source_term *terms = arena_array(self->arena, source_term, most + 1);
    size_t count = 0;
    for (size_t i = 0; i < most; i++)
        count += read_term(self, reply, i, &terms[count]);

    size_t before = find_position(self, terms, count, scan_start(self), asked.before);
    if (!reply.is_from_store && has_begun_anew(self, terms + before, count - before)) {
        end_with_later_terms(self, terms, count);
        return;
    }
    bool is_backward = self->spec->is_backward;
    size_t added = is_backward ? before : count - before;
    for (size_t i = 0; i < added; i++)
        add_ahead(self, &terms[is_backward ? before - 1 - i : before + i]);
    if (self->scans++ == 0 && added < count)
        self->behind = terms[is_backward ? before : before - 1].term;
    /* A catalogue may give fewer terms than it is asked for though it has more. */
    self->is_ended =
        added == 0 || (reply.is_from_store && count == most && added <= self->spec->size);
}

/* ---- Merging ---- */

static bool is_nearer(const heading_page_spec *spec, const char *key, const char *other)
{
    return spec->is_backward ? strcmp(key, other) > 0 : strcmp(key, other) < 0;
}

/* Finds the most terms that the source files as the keys do, and gives each its key as its turn. */
static void set_turns_in_order(heading_list *self)
{
    /* For each term, the length of the longest such series that begins with it. */
    size_t *lengths = arena_array(self->arena, size_t, self->count + 1);
    size_t longest = 0;
    for (size_t i = self->count; i-- > 0;) {
        for (size_t later = i + 1; later < self->count; later++)
            if (!is_nearer(self->spec, self->ahead[later].key, self->ahead[i].key))
                lengths[i] = MAX(lengths[i], lengths[later]);
        lengths[i]++;
        longest = MAX(longest, lengths[i]);
    }
    const char *last = NULL;
    for (size_t i = 0; i < self->count; i++) {
        if (lengths[i] == longest && !(last && is_nearer(self->spec, self->ahead[i].key, last))) {
            last = self->ahead[i].turn = self->ahead[i].key;
            longest--;
        }
    }
}

/* Gives each term without a turn that of the one before it, going from the first or the last. */
static void spread_turns(heading_list *self, bool from_last)
{
    const char *turn = NULL;
    for (size_t i = 0; i < self->count; i++) {
        source_term *term = &self->ahead[from_last ? self->count - 1 - i : i];
        turn = term->turn = term->turn ? term->turn : turn;
    }
}

static void set_turns(heading_list *self)
{
    set_turns_in_order(self);
    spread_turns(self, !self->spec->is_backward);
    spread_turns(self, self->spec->is_backward);
}

static const source_term *next_term(const heading_list *self)
{
    return self->taken < self->count ? &self->ahead[self->taken] : NULL;
}

/* A term that is out of its place goes first, so that the sources' equal terms meet. */
static const source_term *nearest_term(heading_list **lists, size_t count)
{
    const source_term *nearest = NULL;
    for (size_t i = 0; i < count; i++) {
        const source_term *term = next_term(lists[i]);
        if (term && (!nearest || is_nearer(lists[i]->spec, term->turn, nearest->turn) ||
                     (g_str_equal(term->turn, nearest->turn) && term->turn != term->key)))
            nearest = term;
    }
    return nearest;
}

/* Whether some source's next heading is not known. */
static bool has_run_out(heading_list **lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!next_term(lists[i]) && !lists[i]->is_ended)
            return true;
    return false;
}

/* Records of different sources may be merged into one hit, but two of one source never are. So the
 * largest count is one that the search keeps, and the sum is not. */
static void add_to_heading(arena *arena, listed_heading *heading, const source_term *term)
{
    heading->records = MAX(heading->records, term->records);
    FOR_EACH_IN (const heading_term, known, heading->terms, heading->term_count)
        if (g_str_equal(known->text, term->sought) && known->is_exact == term->is_exact)
            return;
    heading->terms = arena_grow(arena, heading->terms, heading->term_count, sizeof(heading_term));
    heading->terms[heading->term_count++] = (heading_term){term->sought, term->is_exact};
}

static listed_heading take_heading(heading_list **lists, size_t count, const char *key)
{
    listed_heading heading = {0};
    bool is_as_written = false;
    for (size_t i = 0; i < count; i++) {
        for (const source_term *term; (term = next_term(lists[i])) && g_str_equal(term->key, key);
             lists[i]->taken++) {
            add_to_heading(lists[i]->arena, &heading, term);
            if (!heading.text || (term->is_as_written && !is_as_written))
                heading.text = term->text;
            is_as_written |= term->is_as_written;
        }
    }
    return heading;
}

static void set_edges(arena *arena, const heading_page_spec *spec, heading_list **lists,
                      size_t count, heading_page *page)
{
    page_edge *near = spec->is_backward ? &page->later : &page->earlier;
    page_edge *far = spec->is_backward ? &page->earlier : &page->later;
    const source_term *beyond = nearest_term(lists, count);
    near->positions = arena_array(arena, heading_position, count + 1);
    far->positions = arena_array(arena, heading_position, count + 1);
    far->has_more = beyond || has_run_out(lists, count);
    for (size_t i = 0; i < count; i++) {
        near->has_more |= lists[i]->behind != NULL;
        near->positions[i] = position_after(lists[i], 0);
        far->positions[i] = position_after(lists[i], lists[i]->taken);
    }
    page->earlier.text = page->count > 0 ? page->headings[0].text : spec->from;
    page->later.text = spec->is_backward || page->count == 0 ? spec->from
                       : beyond                              ? beyond->text
                                                             : page->headings[page->count - 1].text;
}

heading_page heading_lists_merge(arena *arena, const heading_page_spec *spec, heading_list **lists,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++)
        set_turns(lists[i]);
    heading_page page = {.headings = arena_array(arena, listed_heading, spec->size)};
    for (const source_term *next; page.count < spec->size && !has_run_out(lists, count) &&
                                  (next = nearest_term(lists, count));
         page.count++)
        page.headings[spec->is_backward ? spec->size - 1 - page.count : page.count] =
            take_heading(lists, count, next->key);
    page.headings += spec->is_backward ? spec->size - page.count : 0;
    set_edges(arena, spec, lists, count, &page);
    return page;
}
