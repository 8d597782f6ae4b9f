/* The steps of /describe that block, and so run on a worker: reading an upload, opening a stored
 * description, saving, and getting a URN. */
#pragma once

#include "gateway/config/config.h"
#include "gateway/frontends/web/describe_form.h"
#include "gateway/frontends/web/describe_texts.h"

typedef struct {
    const config *config;
    describe_form form; /* The actions change its draft. */
    bool may_save;
    const source_settings *store; /* Where the draft is opened from and saved; or NULL. */
    const char *client;           /* Whom URNs are counted against; NULL if they are not limited. */
    GBytes *upload;               /* Or NULL. */
    const char *id;               /* That of the description to open; or NULL. */

    describe_outcome outcome;
    const char *subject;   /* The title or URN that the outcome's message names; or NULL. */
    bool is_saved;         /* The store has been written, whatever came of a later step. */
    dc_record *in_the_way; /* The stored description, if the draft conflicts with it; or NULL. */
    dc_record *left_over;  /* The values that an upload has left no place for; or NULL. */
} describe_step;

typedef void describe_action_fn(describe_step *step);
describe_action_fn describe_read_upload, describe_open, describe_save, describe_give_urn;
