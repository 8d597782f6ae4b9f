/* Preloaded into srugate, this counts the steps by which it changes the files under FAULT_FOLDER or
 * sends to a database's Unix socket, and lists them in FAULT_LOG. At step number FAULT_STEP it does
 * what FAULT says:
 *
 *     kill   the process is killed before the step
 *     stop   it stops before the step, until it gets SIGCONT
 *     fail   the step fails
 *     full   the disk is full from then on: no file grows, and the first write is cut short */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static atomic_bool is_full;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool is_fault(const char *name)
{
    return strcmp(setting("FAULT"), name) == 0;
}

static bool step_fails(const char *call, const char *target)
{
    static atomic_long steps;
    int log = open(setting("FAULT_LOG"), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (log >= 0) {
        dprintf(log, "%s %s\n", call, target);
        close(log);
    }
    if (++steps != strtol(setting("FAULT_STEP"), NULL, 10))
        return false;
    if (is_fault("kill") || is_fault("stop"))
        raise(is_fault("kill") ? SIGKILL : SIGSTOP);
    is_full = is_fault("full");
    errno = EIO;
    return is_fault("fail");
}

static bool is_watched(const char *path)
{
    const char *folder = setting("FAULT_FOLDER");
    return *folder && strncmp(path, folder, strlen(folder)) == 0;
}

static bool fails_on_path(const char *call, const char *path)
{
    return is_watched(path) && step_fails(call, strrchr(path, '/') + 1);
}

static bool fails_on_file(const char *call, int file)
{
    char link[64];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && fails_on_path(call, path);
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    static atomic_bool was_cut;
    struct stat status;
    if (fails_on_file("write", file))
        return -1;
    if (!is_full || fstat(file, &status) != 0 || offset + (off64_t)size <= status.st_size)
        return REAL(pwrite64)(file, bytes, size, offset);
    if (size > 1 && !atomic_exchange(&was_cut, true))
        return REAL(pwrite64)(file, bytes, size / 2, offset);
    errno = ENOSPC;
    return -1;
}

int ftruncate64(int file, off64_t size)
{
    return fails_on_file("truncate", file) ? -1 : REAL(ftruncate64)(file, size);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    return pwrite64(file, bytes, size, offset);
}

int ftruncate(int file, off_t size)
{
    return ftruncate64(file, size);
}

int fsync(int file)
{
    return fails_on_file("sync", file) ? -1 : 0;
}

int fdatasync(int file)
{
    return fsync(file);
}

int unlink(const char *path)
{
    return fails_on_path("unlink", path) ? -1 : REAL(unlink)(path);
}

int rename(const char *from, const char *to)
{
    return fails_on_path("rename", to) ? -1 : REAL(rename)(from, to);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return fails_on_file("rename in", to_folder) ? -1
                                                 : REAL(renameat)(from_folder, from, to_folder, to);
}

ssize_t send(int socket, const void *bytes, size_t size, int flags)
{
    /* The socket to a child process has no name. */
    struct sockaddr_un peer = {0};
    getpeername(socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
    return peer.sun_family == AF_UNIX && *peer.sun_path && step_fails("send", "database")
               ? -1
               : REAL(send)(socket, bytes, size, flags);
}
