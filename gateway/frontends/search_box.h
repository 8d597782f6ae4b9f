/* Turns what a reader has typed into CQL. The box takes CQL, but most people type plain words or
 * paste a title, which may hold "not", a mask or an equals sign by chance. */
#pragma once

#include "gateway/config/config.h"

const char *search_box_read(arena *arena, const config *settings, const char *typed);

/* Gives the clause for a field of the advanced form, which takes words and masks. */
const char *search_box_read_field(arena *arena, const char *index, const char *relation,
                                  const char *typed);
