/* The socket that the server listens on. */
#pragma once

#include "gateway/config/listen_address.h"

/* Returns the socket, or -1. If the port was 0, it is set to the one that was given. A message
 * names `setting` as the way to choose another address. */
int listener_open(listen_address *address, const char *setting, GError **error);

/* Raises the process's limit on open files as far as it may, and returns it. */
size_t listener_most_files(void);
