/* The part of `srugate verify` that checks archives. */
#pragma once

#include <stdbool.h>

/* Prints a line for each fault, and logs a summary and how to mend them. Returns whether the
 * archive is sound. */
bool verify_archive(const char *folder);
