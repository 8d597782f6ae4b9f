/* The socket that the server listens on. */
#pragma once

#include "gateway/config/config.h"

/* Returns the socket, or -1. If the port was 0, it is set to the one that was given. */
int listener_open(listen_address *address, GError **error);

/* Raises the process's limit on open files as far as it may, and returns it. */
size_t listener_most_files(void);
