#include "base/secret.h"

#include <glib.h>
#include <string.h>
#include <sys/random.h>

enum { SHORTEST = 4 };

static GPtrArray *secrets;
G_LOCK_DEFINE_STATIC(secrets);

void secret_make(char text[SECRET_SIZE], char letter)
{
    guint64 random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        g_error("the system gives no random bytes");
    g_snprintf(text, SECRET_SIZE, "%c%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", letter,
               random[0], random[1]);
}

static int longest_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

void secret_note(const char *secret)
{
    if (!secret || strlen(secret) < SHORTEST)
        return;
    G_LOCK(secrets);
    secrets = secrets ? secrets : g_ptr_array_new();
    if (!g_ptr_array_find_with_equal_func(secrets, secret, g_str_equal, NULL))
        g_ptr_array_add(secrets, g_strdup(secret));
    g_ptr_array_sort(secrets, longest_first);
    G_UNLOCK(secrets);
}

void secret_hide(char **text)
{
    G_LOCK(secrets);
    for (guint i = 0; *text && secrets && i < secrets->len; i++) {
        if (!strstr(*text, secrets->pdata[i]))
            continue;
        g_auto(GStrv) around = g_strsplit(*text, secrets->pdata[i], -1);
        g_free(*text);
        *text = g_strjoinv("***", around);
    }
    G_UNLOCK(secrets);
}
