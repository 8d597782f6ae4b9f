#include "ingest/describe/extractor_main.h"

#include "ingest/describe/extractor_messages.h"
#include "ingest/describe/extractor_private.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_GROWTH = 96 << 20 };

static rlim_t mapped_bytes(int statm)
{
    char pages[64] = "";
    return pread(statm, pages, sizeof pages - 1, 0) > 0
               ? g_ascii_strtoull(pages, NULL, 10) * getpagesize()
               : 0;
}

/* Allows EXTRACTION_MIB more memory than is mapped now. */
static void limit_memory(int statm)
{
    struct rlimit memory;
    getrlimit(RLIMIT_AS, &memory);
    memory.rlim_cur = MIN(memory.rlim_max, mapped_bytes(statm) + ((rlim_t)EXTRACTION_MIB << 20));
    setrlimit(RLIMIT_AS, &memory);
}

static void limit_process(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

/* The result is followed by a NUL. */
static void *receive(arena *arena, size_t length)
{
    char *bytes = arena_reserve(arena, length + 1);
    for (size_t done = 0; done < length;) {
        ssize_t count = read(STDIN_FILENO, bytes + done, length - done);
        if (count == 0 || (count < 0 && errno != EINTR))
            _exit(0);
        done += MAX(count, 0);
    }
    bytes[length] = '\0';
    return bytes;
}

static void send_all(const GString *bytes)
{
    for (size_t done = 0; done < bytes->len;) {
        ssize_t count = write(STDIN_FILENO, bytes->str + done, bytes->len - done);
        if (count < 0 && errno != EINTR)
            _exit(1);
        done += MAX(count, 0);
    }
}

/* Appends the four parts that follow an extractor_reply. */
static extractor_reply write_parts(extracted_document *document, GString *out)
{
    json_auto_t *report = extractor_read(document);
    g_autofree char *written = json_dumps(report, JSON_COMPACT);
    g_string_append(out, written);
    extractor_reply reply = {.report_length = strlen(written)};
    const collected_content *content = document->content;
    if (!content)
        return reply;
    reply.text_length = content->text->len;
    reply.links_length = content->links.all->len;
    reply.requisites_length = content->requisites.all->len;
    g_string_append_len(out, content->text->str, (gssize)reply.text_length);
    g_string_append_len(out, content->links.all->str, (gssize)reply.links_length);
    g_string_append_len(out, content->requisites.all->str, (gssize)reply.requisites_length);
    return reply;
}

static extractor_reply read_next(int statm, GString *out)
{
    g_autoptr(arena) memory = arena_new();
    const extractor_request *order = receive(memory, sizeof *order);
    const char *charset = receive(memory, order->charset_length);
    const char *about = receive(memory, order->about_length);
    g_autoptr(GBytes) bytes = g_bytes_new_static(receive(memory, order->length), order->length);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    bool has_content = order->wants_content || order->is_stylesheet;
    g_autoptr(collected_content) content = has_content ? content_new() : NULL;
    limit_memory(statm);
    return write_parts(&(extracted_document){.bytes = bytes,
                                             .charset = *charset ? charset : NULL,
                                             .about = about,
                                             .is_stylesheet = order->is_stylesheet,
                                             .most_text = has_content ? MOST_FULL_TEXT : MOST_TEXT,
                                             .arena = memory,
                                             .dc = dc_new(memory),
                                             .text = text,
                                             .links = links,
                                             .content = content},
                       out);
}

void extractor_run(void)
{
    limit_process();
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    rlim_t at_start = mapped_bytes(statm);
    for (;;) {
        g_autoptr(GString) out = g_string_set_size(g_string_new(NULL), sizeof(extractor_reply));
        extractor_reply reply = read_next(statm, out);
        reply.has_grown = mapped_bytes(statm) > at_start + MOST_GROWTH;
        memcpy(out->str, &reply, sizeof reply);
        send_all(out);
    }
}
