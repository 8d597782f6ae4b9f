/* Goes through the words of a field's text, and says where each is in the index. */
#pragma once

#include "base/simd.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "cql/sql/pattern.h"
#include "records/ranking/score.h"
#include "store/posting_list.h"

/* The index has three lists of words, each with its own prefix. */
typedef enum { LIST_OF_WORDS, LIST_APART, LIST_OF_TEXTS, TERM_LISTS } term_list;

static inline const char *term_list_prefix(term_list list)
{
    return list == LIST_APART ? APART_PREFIX : list == LIST_OF_TEXTS ? TEXT_PREFIX : "";
}

static inline term_list term_list_of(cql_field field)
{
    return field == FIELD_TEXT             ? LIST_OF_TEXTS
           : EVERY_WORD & field_bit(field) ? LIST_OF_WORDS
                                           : LIST_APART;
}

/* The list whose LONG_WORDS has that field's long words. */
static inline term_list long_word_list_of(cql_field field)
{
    return field == FIELD_TEXT ? LIST_OF_TEXTS : LIST_OF_WORDS;
}

typedef struct {
    const char *word; /* It is not followed by a NUL. */
    size_t length;
    size_t posted; /* How many of its bytes the index has. See LONGEST_POSTED. */
    word_place place;
    const char *next;
    const char *end;
} word_reader;

static inline word_reader word_reader_new(const char *text, cql_field field)
{
    return (word_reader){.place = {.field = field, .extent = field_extent(text)},
                         .next = text + (*text == ' '),
                         .end = text + strlen(text)};
}

static inline simd_block is_space(simd_block bytes)
{
    return bytes == ' ';
}

G_ALWAYS_INLINE static inline bool word_reader_next(word_reader *self)
{
    for (unsigned flags = 0; self->next < self->end;) {
        const char *word = self->next;
        const char *end = simd_find(word, self->end, is_space);
        self->next = end + 1;
        self->place.position++;
        if (end == word || *word == *VALUE_EDGE || *word == *ELISION_TOKEN) {
            flags = *word == *VALUE_EDGE ? STARTS_VALUE : 0;
            continue;
        }
        self->place.flags = flags | (*end && end[1] == *VALUE_EDGE ? ENDS_VALUE : 0);
        self->word = word;
        self->length = self->posted = end - word;
        if (self->length > LONGEST_POSTED)
            self->posted = text_cut(word, self->length, LONGEST_POSTED);
        return true;
    }
    return false;
}
