/* The words by which titles, notes and statements of responsibility say what a publication is, in
 * the main languages of catalogues. */
#pragma once

#include <stdbool.h>

/* A word may be in several classes. */
typedef enum {
    WORD_ARTICLE = 1 << 0,
    WORD_INDEFINITE = 1 << 1,   /* "a", "eine" */
    WORD_AND = 1 << 2,          /* a word for which a title may have & */
    WORD_OR = 1 << 3,           /* it begins an alternative title */
    WORD_FILLER = 1 << 4,       /* the rest of "a novel in three volumes" */
    WORD_GENRE = 1 << 5,        /* "novel", "tragedy" */
    WORD_EDITION = 1 << 6,      /* "edition" */
    WORD_COLLECTIVE = 1 << 7,   /* "works", "selected", "sonatas" */
    WORD_VOLUME = 1 << 8,       /* "volume", "díl" */
    WORD_COMPANION = 1 << 9,    /* it names a book that goes with another: "workbook", "sequel" */
    WORD_ADAPTED = 1 << 10,     /* "retold", "dramatized" */
    WORD_PERIODIC = 1 << 11,    /* "annual", "proceedings" */
    WORD_DOCUMENT = 1 << 12,    /* it begins the titles of many documents: "letter", "report" */
    WORD_EVENT = 1 << 13,       /* "exhibition", "congresses" */
    WORD_NOT_AUTHOR = 1 << 14,  /* a role such as "editor" */
    WORD_ORIGINAL = 1 << 15,    /* it introduces the title of a translation's original */
    WORD_TEXT = 1 << 16,        /* as in "an authoritative text" */
    WORD_AUTHOR = 1 << 17,      /* the role of an author */
    WORD_BODY = 1 << 18,        /* "ministry", "society" */
    WORD_STUDY = 1 << 19,       /* in a subtitle, it may name a book about the work: "analysis" */
    WORD_REWORKED = 1 << 20,    /* said of a text, it means an adaptation: "based on" */
    WORD_STUDY_AID = 1 << 21,   /* "graded readers", "Cliffs notes" */
    WORD_GRADE = 1 << 22,       /* in a series, it shows a graded reader: "level" */
    WORD_CONTRIBUTED = 1 << 23, /* it credits someone who leaves the work as it is: "edited" */
    WORD_SERIES = 1 << 24,      /* as in "second series" */
    WORD_YOUNGER = 1 << 25,     /* "Jr.", "fils" */
    WORD_ELDER = 1 << 26,       /* "Sr.", "père" */
    WORD_NOVEL = 1 << 27,       /* a genre of prose */
    WORD_DRAMA = 1 << 28,       /* a genre for the stage */
} word_class;

/* Each member is a set of classes. */
typedef struct {
    unsigned first; /* those of the first word */
    unsigned any;   /* those of any word */
} word_classes;

/* `text` may be NULL. */
word_classes vocabulary_scan(const char *text);

/* Returns the classes of the word that `word` points to in folded text. They include those of a
 * phrase that it begins, such as "progress report". */
unsigned vocabulary_classes(const char *word);

/* Whether the text has a word of the `wanted` classes, and otherwise only words of the `allowed`
 * ones. */
bool vocabulary_is_only(const char *text, unsigned wanted, unsigned allowed);

/* Whether it is a title such as "Selected poems", which many different books have. */
static inline bool vocabulary_is_collective(const char *title)
{
    return vocabulary_is_only(title, WORD_COLLECTIVE, WORD_FILLER);
}
