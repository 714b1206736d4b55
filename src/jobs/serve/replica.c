/* A new snapshot is loaded beside the one in use and swapped in, so no request waits or fails. The page takes
 * longer to make, and has a thread of its own. */
#include "jobs/serve/replica.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"

#include <pthread.h>
#include <stdatomic.h>
#include <tacit/report.h>
#include <unistd.h>

static const gint64 POLL = 50 * G_TIME_SPAN_MILLISECOND, LONGEST_RELOAD_PAUSE = 500 * G_TIME_SPAN_MILLISECOND;
/* Under a writer that commits all the time, renewing rests for this many times as long as it took. */
enum { RELOAD_PAUSE = 4, PAGE_PAUSE = 10 };
enum { PAGE_NICENESS = 10 };

struct replica {
    const tacit_options *options;
    pthread_t page_maker;
    atomic_bool is_closing;
    pthread_mutex_t lock;
    snapshot *current;
    GBytes *page;
    replica_health health;
};

static void clear_snapshot(void *address) {
    tacit_devices_free(((snapshot *)address)->devices);
}

void snapshot_release(snapshot *self) {
    if (self)
        g_atomic_rc_box_release_full(self, clear_snapshot);
}

snapshot *replica_snapshot(replica *self) {
    pthread_mutex_lock(&self->lock);
    snapshot *current = g_atomic_rc_box_acquire(self->current);
    pthread_mutex_unlock(&self->lock);
    return current;
}

GBytes *replica_page(replica *self) {
    pthread_mutex_lock(&self->lock);
    GBytes *page = self->page ? g_bytes_ref(self->page) : NULL;
    pthread_mutex_unlock(&self->lock);
    return page;
}

replica_health replica_check(replica *self) {
    pthread_mutex_lock(&self->lock);
    replica_health health = self->health;
    pthread_mutex_unlock(&self->lock);
    return health;
}

static bool load(replica *self, tacit_error **error) {
    tacit_devices *devices = tacit_devices_open(self->options, error);
    if (!devices)
        return false;
    snapshot *made = g_atomic_rc_box_dup(sizeof *made, &(snapshot){devices}), *old = self->current;
    pthread_mutex_lock(&self->lock);
    self->current = made;
    self->health =
        (replica_health){g_get_real_time(), self->health.reloads + (old != NULL), self->health.failures, 0};
    pthread_mutex_unlock(&self->lock);
    snapshot_release(old);
    return true;
}

static void reload(replica *self) {
    tacit_error *problem = NULL;
    tacit_error_code before = self->health.problem;
    if (load(self, &problem)) {
        if (before)
            say(self->options, TACIT_WARNING, "the repository can be read again");
        return;
    }
    pthread_mutex_lock(&self->lock);
    self->health.problem = tacit_error_get_code(problem);
    self->health.failures++;
    pthread_mutex_unlock(&self->lock);
    if (self->health.problem != before && !options_stop_requested(self->options))
        say(self->options, TACIT_WARNING, "%s; serving the last good answers", tacit_error_message(problem));
    tacit_error_free(problem);
}

void replica_follow(replica *self) {
    for (gint64 due = 0; !options_stop_requested(self->options); g_usleep(POLL)) {
        gint64 began = g_get_monotonic_time();
        if (began < due || !(self->health.problem || tacit_devices_are_stale(self->current->devices)))
            continue;
        reload(self);
        gint64 ended = g_get_monotonic_time();
        due = ended + (self->health.problem ? LONGEST_RELOAD_PAUSE
                                            : MIN(RELOAD_PAUSE * (ended - began), LONGEST_RELOAD_PAUSE));
    }
}

static bool take_page(void *page, const char *data, size_t size, tacit_error **error) {
    buffer_add(page, (slice){data, size});
    return !((buffer *)page)->failed || fail_memory(error);
}

static void make_page(replica *self) {
    buffer text = {0};
    if (!tacit_report(self->options, take_page, &text, NULL)) {
        buffer_free(&text);
        return;
    }
    GBytes *old = self->page;
    pthread_mutex_lock(&self->lock);
    self->page = g_bytes_new_with_free_func(text.data, text.size, free, text.data);
    pthread_mutex_unlock(&self->lock);
    g_bytes_unref(old);
}

static void *keep_page(void *context) {
    replica *self = context;
    /* On Linux this lowers only the calling thread, so that lookups come first. */
    (void)!nice(PAGE_NICENESS);
    uint64_t shown = 0;
    for (gint64 due = 0; !self->is_closing; g_usleep(POLL)) {
        gint64 began = g_get_monotonic_time();
        uint64_t reloads = replica_check(self).reloads;
        if (began < due || reloads == shown)
            continue;
        make_page(self);
        shown = reloads;
        due = began + (1 + PAGE_PAUSE) * (g_get_monotonic_time() - began);
    }
    return NULL;
}

static void release(replica *self) {
    snapshot_release(self->current);
    g_bytes_unref(self->page);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

replica *replica_open(const tacit_options *options, tacit_error **error) {
    replica *self = g_new(replica, 1);
    *self = (replica){.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (load(self, error)) {
        make_page(self);
        if (!pthread_create(&self->page_maker, NULL, keep_page, self) || fail_memory(error))
            return self;
    }
    release(self);
    return NULL;
}

void replica_close(replica *self) {
    if (!self)
        return;
    self->is_closing = true;
    pthread_join(self->page_maker, NULL);
    release(self);
}
