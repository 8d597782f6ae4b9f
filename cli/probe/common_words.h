/* Words that most catalogues have in some title, and that therefore find sample records. */
#pragma once

static const char *const common_words[] = {"history", "library", "praha", "dejiny",
                                           "中国",    "de",      "a"};
