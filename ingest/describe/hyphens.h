/* Puts together the words that a printed page has divided at the ends of its lines. */
#pragma once

#include <glib.h>

/* Changes UTF-8 text in place. "inter-\nnational" becomes "international". The hyphen stays before
 * a capital, and in a word that the text also has with a hyphen within a line. */
void hyphens_join_lines(GString *text);
