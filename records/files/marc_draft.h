/* Puts together the fields that are read from a form other than ISO 2709, and gives them to a sink
 * as a record in ISO 2709 and UTF-8. The texts and the order of the fields are kept as they are, so
 * that a record gets the same bytes from every form. */
#pragma once

#include "records/files/record_sink.h"

typedef struct {
    const record_sink *sink;
    marc_syntax syntax; /* At first it is the sink's. */
    file_position position;
    bool is_begun;
    char leader[MARC_LEADER_LENGTH + 1];
    GPtrArray *fields; /* Each is a GString of the tag and the content. */
    size_t size;
    char *fault;
} marc_draft;

/* Declare the result with g_auto(marc_draft). It serves for all the records of a file. */
marc_draft marc_draft_new(const record_sink *sink);
void marc_draft_clear(marc_draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(marc_draft, marc_draft_clear)

/* Begins the next record, which is at that place in the file. */
void marc_draft_begin(marc_draft *draft, size_t offset, size_t line);

/* Gives the sink the record that was begun, if one was, or its fault. A record that is too long for
 * ISO 2709 is given as MARCXML. Returns false to stop the reading. */
bool marc_draft_deliver(marc_draft *draft);

/* Makes the record a bad one. The first reason counts, and nothing more is added. */
G_GNUC_PRINTF(2, 3) void marc_draft_fail(marc_draft *draft, const char *format, ...);

/* Call it for a file's last line if that has no line end, and say whether it may be a whole one. */
void marc_draft_check_last_line(marc_draft *draft, bool may_be_whole);

void marc_draft_set_leader(marc_draft *draft, const char *leader);

/* A tag has three bytes. A `length` may be -1 for a text that ends in a NUL. Subfields and texts go
 * at the end of the last field, and a control field is a field with just a text. */
void marc_draft_add_field(marc_draft *draft, const char *tag);
void marc_draft_add_indicators(marc_draft *draft, char first, char second);
void marc_draft_add_subfield(marc_draft *draft, char code, const char *text, gssize length);
void marc_draft_add_text(marc_draft *draft, const char *text, gssize length);

/* Returns what follows the tag in the first such field, or NULL. */
const char *marc_draft_find(const marc_draft *draft, const char *tag);

/* Makes `id` the 001. An earlier 001 moves to a 035, together with its 003. */
void marc_draft_set_id(marc_draft *draft, const char *id);

/* Puts the fields in the order of their tags. Those with the same tag keep their order. */
void marc_draft_sort(marc_draft *draft);
