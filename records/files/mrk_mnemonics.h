/* Turns the names in braces that MarcEdit and MARCMaker write, such as {dollar} and {acute}, into
 * the characters that they stand for. */
#pragma once

#include "records/marc/charset.h"

/* Returns the text as UTF-8, in the arena. An unknown name is left as it is. A record whose leader
 * does not declare UTF-8 may also have bytes of MARC-8 such as {E2}, and references such as
 * &#x4E2D;. `marc8` is kept between calls, and starts as all zeros. */
const char *mrk_mnemonics_resolve(arena *arena, const char *text, bool declares_utf8,
                                  charset_decoder *marc8);
