/* The child process of extraction.h. */
#pragma once

/* Reads the document on standard input, and writes JSON: the members of an `extraction`, or a
 * `fault`. An argument that is not known is "". It does not return. */
_Noreturn void extractor_run(const char *charset, const char *about);
