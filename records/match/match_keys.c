/* The hash keys under which a record's likely duplicates are looked up. */
#include "records/match/match.h"

#include <string.h>

/* This is 2^64 divided by the golden ratio, as in Fibonacci hashing. */
#define HASH_MULTIPLIER G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)

/* A key takes this many letters from a text, and this many of an article's authors get a key. */
enum { KEY_LETTERS = 12, KEY_NAMES = 3 };

/* Each kind of key has a seed of its own, such as 3 * year or 5 * year, so that keys of different
 * kinds are unlikely to be equal. */
static guint hash(guint seed, const char *text, size_t length)
{
    guint64 sum = seed;
    guint64 eight;
    for (; length >= sizeof eight; length -= sizeof eight, text += sizeof eight) {
        memcpy(&eight, text, sizeof eight);
        sum = (sum ^ sum >> 32 ^ GUINT64_FROM_LE(eight)) * HASH_MULTIPLIER;
    }
    for (; length > 0; length--)
        sum = (sum ^ sum >> 32 ^ (guchar)*text++) * HASH_MULTIPLIER;
    return (guint)((sum ^ sum >> 32) * HASH_MULTIPLIER >> 32) + 1;
}

static guint hash_all(guint seed, const char *text)
{
    return hash(seed, text, strlen(text));
}

/* Adds up to six keys, and returns where the next one goes. The key for the main title finds a
 * record that lacks the subtitle. A typo spoils the key for the first letters or the key for the
 * last letters, but seldom both. */
static guint *add_title_keys(const match_profile *self, const title_form *title, guint *keys)
{
    size_t length = strlen(title->letters);
    guint whole = hash_all(self->year, title->letters);
    if (self->is_complete)
        *keys++ = hash_all(hash_all(hash(whole + self->pages, self->surnames,
                                         strnlen(self->surnames, KEY_LETTERS)),
                                    self->bodies),
                           self->numbering);
    *keys++ = whole;
    if (title->main_length < length)
        *keys++ = hash(self->year, title->letters, title->main_length);
    if (self->pages)
        *keys++ = hash(~(guint)self->pages, title->letters, title->main_length);
    if (length > KEY_LETTERS) {
        *keys++ = hash(3 * self->year, title->letters, KEY_LETTERS);
        *keys++ = hash_all(5 * self->year, title->letters + length - KEY_LETTERS);
    }
    return keys;
}

guint match_title_key(const match_profile *profile)
{
    return hash_all(profile->year, profile->title_count > 0 ? profile->titles[0].letters : "");
}

size_t match_keys(const match_profile *profile, guint keys[MAX_MATCH_KEYS])
{
    guint *next = keys;
    for (size_t i = 0; i < profile->id_count; i++)
        *next++ = hash_all(profile->ids[i].kind, profile->ids[i].value);
    if (profile->is_complete && *profile->volume && *profile->first_page)
        *next++ = hash_all(hash_all(ID_KINDS, profile->volume), profile->first_page);
    if (*profile->own_numbers)
        *next++ =
            hash(ID_KINDS + 1, profile->own_numbers + 1, strcspn(profile->own_numbers + 1, " "));
    for (size_t i = 0; i < profile->title_count; i++)
        next = add_title_keys(profile, &profile->titles[i], next);

    /* An article is also found by each of its first authors, with the year. */
    const char *name = profile->is_complete ? profile->surnames : "";
    for (int i = 0; i < KEY_NAMES && *name && profile_is_part(profile);
         i++, name += strcspn(name, " ")) {
        name++;
        *next++ = hash(7 * profile->year, name, strcspn(name, " "));
    }
    return next - keys;
}
