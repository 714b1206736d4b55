#include "console.h"
#include "live.h"

#include <malloc.h>

#define OWN_OPTIONS                                                                                          \
    "interface filter listen token-file no-token latency window batch replay wait keep-for report"

static const tacit_option_info flags[] = {
    {"json", NULL, NULL, "Print the stages as JSON on a terminal too", 0},
    {"events", NULL, NULL, "Print only a line of text for each new, named or disagreeing TAC, for a journal",
     0},
    {0}};

static void add_answer(json_object *each, GString *line) {
    g_string_append_printf(
        line, "%s  %s", stage_text(each, "tac", ""),
        stage_text(each, "model", stage_text(each, "family", stage_text(each, "status", ""))));
}

static void add_disagreement(json_object *each, GString *line) {
    g_string_append_printf(line, "%s  was %s, now %.0f%% %s", stage_text(each, "tac", ""),
                           stage_text(each, "model", ""), 100 * stage_number(each, "share"),
                           stage_text(each, "recent_model", "other models"));
}

static void add_events(GString *out, json_object *events, const char *kind,
                       void (*describe)(json_object *, GString *)) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %T");
    for (size_t index = 0; events && index < json_object_array_length(events); index++) {
        g_autoptr(GString) line = g_string_new(NULL);
        describe(json_object_array_get_idx(events, index), line);
        g_autofree char *safe = without_controls(line->str);
        g_string_append_printf(out, "%s  %-9s  %s\n", time, kind, safe);
    }
}

static void paint(json_object *stage, GString *events, GString *view) {
    add_events(events, json_object_object_get(stage, "new"), "new", add_answer);
    add_events(events, json_object_object_get(stage, "named"), "named", add_answer);
    add_events(events, json_object_object_get(stage, "disagreeing"), "disagrees", add_disagreement);
    g_string_append_printf(view, "TACs    %10.0f    %.0f rows skipped%s\n", stage_number(stage, "tacs"),
                           stage_number(stage, "skipped"),
                           stage_number(stage, "concluded") ? "" : "; the stored answers will follow");
}

static bool write_events(void *context, const char *data, size_t size, tacit_error **error) {
    g_autofree char *line = g_strndup(data, size);
    g_autoptr(GString) events = g_string_new(NULL), unused = g_string_new(NULL);
    json_object *stage = json_tokener_parse(line);
    paint(stage, events, unused);
    json_object_put(stage);
    return write_output(context, events->str, events->len, error);
}

/* Left to itself, glibc keeps the large blocks that each stage frees, in an arena for each thread. */
static void return_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    mallopt(M_ARENA_MAX, 1);
#endif
}

static bool run(const call *self, tacit_error **error) {
    if (call_flag(self, "memory"))
        return_freed_memory();
    live_view view = live_start(self, paint);
    stop_on_signals(self);
    return tacit_watch(self->argument_count ? self->arguments[0] : NULL, self->options,
                       call_flag(self, "events") ? write_events : live_write, &view, error);
}

const command watch_command = {
    .name = "watch",
    .group = GROUP_STREAMS,
    .arguments = "SOURCE --db FILE",
    .most_arguments = 1,
    .summary = "Keep a repository up to date from a stream, and report new and changed TACs",
    .details =
        "A SOURCE is a folder that logs or captures arrive in, a file (with --follow, one that grows and\n"
        "rotates), kafka://BROKERS/TOPIC, or - for standard input. The position in it is stored with the\n"
        "rows, so a restart goes on where the last run stopped, even after a crash. SIGINT and SIGTERM\n"
        "finish the stage. Piped, it prints a line of JSON for each stage.\n\n"
        "Examples:\n"
        "  tacit watch /var/spool/xdr --db models.db\n"
        "  tacit watch --follow /var/log/proxy.log --db models.db\n"
        "  tacit watch kafka://broker:9093/xdr --kafka-config client.conf --db models.db\n"
        "  tacit watch --interface eth1 --db models.db | jq -c '.disagreeing[]'\n",
    .options = "db " FEED_OPTIONS " " OWN_OPTIONS " " METHOD_OPTIONS " " EVIDENCE_OPTIONS " " LOG_OPTIONS,
    .flags = flags,
    .run = run,
};
