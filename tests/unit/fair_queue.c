/* Sharing slots among callers, on the simulated clock. */
#include "base/io/fair_queue.h"
#include "tests/unit/simulation.h"
#include "tests/unit/unit.h"

enum { PATIENCE = 100, LONG = 10000, MOST_JOBS = 20 };

typedef struct scene scene;

typedef struct {
    scene *scene;
    fair_ticket ticket;
    char name;
    bool is_out;
} job;

/* Its log has a job's name when that starts, and a minus before it when it is interrupted. */
struct scene {
    fair_queue *queue;
    job jobs[MOST_JOBS];
    size_t count;
    GString *log;
};

static void start(void *owner)
{
    const job *self = owner;
    g_string_append_c(self->scene->log, self->name);
}

static void interrupt(void *owner)
{
    job *self = owner;
    g_string_append_printf(self->scene->log, "-%c", self->name);
    fair_queue_put_back(self->scene->queue, &self->ticket);
}

static scene begin(size_t slots, size_t spare_slots)
{
    return (scene){
        .queue = fair_queue_new(NULL, slots, (fair_rules){start, interrupt, PATIENCE, spare_slots}),
        .log = g_string_new(NULL)};
}

static void add(scene *self, const char *caller, const char *names)
{
    for (; *names; names++) {
        job *added = &self->jobs[self->count++];
        *added = (job){self, {added, .can_restart = true}, *names, true};
        fair_queue_add(self->queue, &added->ticket, caller);
    }
}

static void end_with(scene *self, void (*how)(fair_queue *, fair_ticket *), const char *names)
{
    for (; *names; names++) {
        for (job *each = self->jobs; each < self->jobs + self->count; each++) {
            if (each->name == *names) {
                each->is_out = false;
                how(self->queue, &each->ticket);
            }
        }
    }
}

static void ring(void *has_rung)
{
    *(bool *)has_rung = true;
}

static void pass(milliseconds time)
{
    bool has_rung = false;
    timer *alarm = timer_new(NULL, ring, &has_rung);
    timer_start(alarm, time);
    while (!has_rung)
        simulation_step();
    timer_free(alarm);
}

static void clear_scene(scene *self)
{
    for (job *each = self->jobs; each < self->jobs + self->count; each++)
        if (each->is_out)
            fair_queue_remove(self->queue, &each->ticket);
    fair_queue_free(self->queue);
    g_string_free(self->log, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene, clear_scene)

TEST(fair_queue, one_caller_has_every_slot_until_another_asks)
{
    g_auto(scene) s = begin(3, 0);
    add(&s, "portal", "abcdef");
    add(&s, "reader", "X");
    end_with(&s, fair_queue_finish, "ab");
    g_assert_cmpstr(s.log->str, ==, "abcXd");
}

TEST(fair_queue, a_caller_that_has_waited_takes_up_to_half)
{
    g_auto(scene) s = begin(4, 0);
    add(&s, "portal", "abcd");
    add(&s, "reader", "WXYZ");
    pass(PATIENCE - 1);
    g_assert_cmpstr(s.log->str, ==, "abcd");
    pass(LONG);
    end_with(&s, fair_queue_finish, "a");
    g_assert_cmpstr(s.log->str, ==, "abcd-dW-cXc");
}

TEST(fair_queue, a_callers_only_work_is_never_interrupted_but_another_may_have_a_spare_slot)
{
    g_auto(scene) s = begin(2, 1);
    add(&s, "first", "ac");
    end_with(&s, fair_queue_finish, "c");
    add(&s, "second", "bd");
    add(&s, "third", "X");
    add(&s, "fourth", "Y");
    pass(PATIENCE - 1);
    g_assert_cmpstr(s.log->str, ==, "acb");
    pass(LONG);
    g_assert_cmpstr(s.log->str, ==, "acbX");
}

TEST(fair_queue, work_that_is_abandoned_keeps_its_slot_for_a_while)
{
    g_auto(scene) s = begin(1, 0);
    add(&s, "portal", "abc");
    end_with(&s, fair_queue_abandon, "ab");
    pass(PATIENCE - 1);
    g_assert_cmpstr(s.log->str, ==, "a");
    pass(2);
    g_assert_cmpstr(s.log->str, ==, "ac");
}
