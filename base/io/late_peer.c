#include "base/io/late_peer.h"

#include <poll.h>
#include <sys/socket.h>

bool socket_waits_for_loop(int fd, watch_kind kind)
{
    struct pollfd socket = {fd, POLLOUT, 0};
    return kind == WATCH_READ ? recv(fd, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) > 0
                              : poll(&socket, 1, 0) > 0 && socket.revents == POLLOUT;
}
