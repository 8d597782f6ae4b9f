/* The main function of the child process that extraction.h describes. */
#pragma once

/* Reads documents from standard input, as extractor_messages.h says, until that is closed. */
_Noreturn void extractor_run(void);
