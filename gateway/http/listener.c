#include "gateway/http/listener.h"

#include "base/error.h"

#include <errno.h>
#include <netdb.h>
#include <sys/resource.h>
#include <unistd.h>

static int bind_to(const struct addrinfo *candidate)
{
    int fd = socket(candidate->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, candidate->ai_addr, candidate->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static int port_of(int fd)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char service[NI_MAXSERV] = "0";
    if (getsockname(fd, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, NULL, 0, service, sizeof service,
                    NI_NUMERICSERV);
    return (int)g_ascii_strtoll(service, NULL, 10);
}

int listener_open(listen_address *address, const char *setting, GError **error)
{
    g_autofree char *service = g_strdup_printf("%d", address->port);
    struct addrinfo *places = NULL;
    int unknown = getaddrinfo(address->host, service,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places);

    /* For a name with both, IPv4 is what more clients will try. */
    const struct addrinfo *candidate = places;
    while (candidate && candidate->ai_family != AF_INET)
        candidate = candidate->ai_next;
    int fd = places ? bind_to(candidate ? candidate : places) : -1;
    if (fd < 0)
        error_set(error, "cannot listen on %s port %d: %s; choose another address with %s",
                  address->host, address->port, unknown ? gai_strerror(unknown) : g_strerror(errno),
                  setting);
    else
        address->port = port_of(fd);
    g_clear_pointer(&places, freeaddrinfo);
    return fd;
}

size_t listener_most_files(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    struct rlimit raised = {files.rlim_max, files.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur;
}
