/* Bringing a store up to date with one origin. It blocks, and may run on any thread. Each page is
 * committed together with the place reached, so a harvest that is killed goes on from there. */
#pragma once

#include "backends/sql/store/harvests.h"
#include "gateway/config/config.h"

typedef struct {
    const config *config;
    const source_settings *store;
    const harvest_settings *settings;
    bool is_full;
    bool accepts_loss; /* it deletes the absent records, however many they are */
    bool shows_bar;
    const atomic_bool *cancelled;
} harvest_order;

/* Returns what it has done, in words, which the caller frees; or NULL. Records that cannot be read
 * are logged and skipped. A failure is also noted in the store. */
char *harvest_run(const harvest_order *order, GError **error);
