/* Gives memory that has been freed back to the system. The C library keeps a heap for each of
 * several threads, so without this the process would stay as large as the sum of their peaks. */
#pragma once

typedef struct memory_trimmer memory_trimmer;

memory_trimmer *memory_trimmer_new(void);
void memory_trimmer_free(memory_trimmer *trimmer);
