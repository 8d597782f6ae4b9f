/* Tests how far a harvest reads ahead, and how it plans its transactions. */
#include "ingest/harvest/pace.h"
#include "ingest/harvest/page_reader.h"
#include "tests/unit/unit.h"

enum { PAGE_BYTES = 9 * 1024 * 1024, MS = G_TIME_SPAN_MILLISECOND };

typedef struct {
    origin origin;
    atomic_int requests;
} endless_origin;

static bool read_large_page(origin *origin, const harvest_position *at, harvest_page *page,
                            GError **error)
{
    (void)at, (void)error;
    arena_reserve(page->arena, PAGE_BYTES);
    page->token = arena_printf(page->arena, "%d", ++((endless_origin *)origin)->requests);
    return true;
}

TEST(harvest, reading_stops_while_32_mib_of_pages_wait)
{
    endless_origin from = {.origin = {.parts = 1, .read = read_large_page}};
    const harvest_request request = {0};
    g_autoptr(page_reader) reader = page_reader_new(&request, &from.origin, (harvest_position){0});
    g_assert_true(page_reader_wait(reader, G_TIME_SPAN_MINUTE, NULL));
    g_assert_cmpint(from.requests, ==, 4);

    g_autoptr(harvest_page) first = page_reader_take(reader);
    g_assert_cmpstr(first->token, ==, "1");
    g_assert_true(page_reader_wait(reader, G_TIME_SPAN_MINUTE, NULL));
    g_assert_cmpint(from.requests, ==, 5);
}

TEST(harvest, a_transaction_is_planned_to_take_two_seconds_at_most)
{
    static const struct {
        GTimeSpan writing, committing; /* How long the one before took, in milliseconds. */
        harvest_pace wanted;
    } cases[] = {
        {0, 0, {0, 0, 0}},
        {20, 80, {.pause = 1, .gathering = 800, .writing = 400}},
        {1000, 1000, {.pause = 20, .gathering = 5000, .writing = 1000}},
        {1000, 3000, {.pause = 20, .gathering = 5000, .writing = 500}},
        {990, 10, {.pause = 10, .gathering = 100, .writing = 1000}},
    };
    FOR_EACH (each, cases) {
        harvest_pace pace = harvest_pace_after(each->writing * MS, each->committing * MS);
        g_assert_cmpint(pace.pause, ==, each->wanted.pause * MS);
        g_assert_cmpint(pace.gathering, ==, each->wanted.gathering * MS);
        g_assert_cmpint(pace.writing, ==, each->wanted.writing * MS);
    }
}
