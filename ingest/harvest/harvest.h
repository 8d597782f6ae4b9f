/* Bringing a store up to date with one origin. It blocks, and may run on any thread. Each page is
 * committed together with the place reached, so a harvest that is killed goes on from there. */
#pragma once

#include "gateway/config/config.h"
#include "store/harvests.h"

typedef struct {
    const config *config;
    const source_settings *store;
    const harvest_settings *settings;
    bool is_full;
    bool accepts_loss; /* of the records that an earlier harvest has reported */
    bool shows_bar;
    const atomic_bool *cancelled;
} harvest_order;

/* Returns what it has done, in words, which the caller frees; or NULL. Records that cannot be read
 * are logged and skipped. A failure is also noted in the store. Its code is
 * ERROR_UNUSUAL_LOSS if the only fault is that absent records were kept. */
char *harvest_run(const harvest_order *order, GError **error);
