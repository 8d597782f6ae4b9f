/* Words that most catalogues have in some title. They give sample records to try a catalogue with.
 */
#pragma once

static const char *const common_words[] = {"history", "library", "praha", "dejiny",
                                           "中国",    "de",      "a"};
