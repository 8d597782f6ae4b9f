#include "base/secret.h"

#include <glib.h>
#include <string.h>
#include <sys/random.h>

/* A shorter secret would be found by chance in ordinary words. */
enum { SHORTEST_HIDDEN = 4 };

void secret_make(char text[SECRET_SIZE], char letter)
{
    guint64 random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        g_error("the system gives no random bytes");
    g_snprintf(text, SECRET_SIZE, "%c%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", letter,
               random[0], random[1]);
}

void secret_hide(char **text, const char *const *secrets, const char *client_text)
{
    for (; *text && secrets && *secrets; secrets++) {
        if (strlen(*secrets) < SHORTEST_HIDDEN ||
            (client_text && strcasestr(client_text, *secrets)))
            continue;
        g_auto(GStrv) around = g_strsplit(*text, *secrets, -1);
        g_free(*text);
        *text = g_strjoinv("***", around);
    }
}
