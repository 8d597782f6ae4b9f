/* Preloaded into srugate, this makes the event loop seem busy however little it does, so that small
 * tasks go to the other cores. Whenever a task is timed on another thread, a byte is added to the
 * file that OTHER_THREADS_LOG names. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPEED = 100, NANOSECONDS = 1000 * 1000 * 1000 };

static void note_other_thread(void)
{
    const char *path = getenv("OTHER_THREADS_LOG");
    int log = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (log >= 0) {
        write(log, ".", 1);
        close(log);
    }
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock == CLOCK_THREAD_CPUTIME_ID && gettid() == getpid()) {
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, time);
        long long fraction = (long long)time->tv_nsec * SPEED;
        *time = (struct timespec){time->tv_sec * SPEED + fraction / NANOSECONDS,
                                  fraction % NANOSECONDS};
        return 0;
    }
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        note_other_thread();
    return (int)syscall(SYS_clock_gettime, clock, time);
}
