#include "command.h"
#include "console.h"

#include <json-c/json.h>
#include <unistd.h>

static const tacit_option_info flags[] = {
    {"output", "table|json", NULL, "How to print (default: table on a terminal, else json)", 0}, {0}};

static const char *text_of(json_object *object, const char *name, const char *otherwise) {
    const char *text = json_object_get_string(json_object_object_get(object, name));
    return text ? text : otherwise;
}

static char *describe_newcomer(json_object *each) {
    return g_strdup_printf("new        %s  %s", text_of(each, "tac", ""),
                           text_of(each, "model", text_of(each, "family", text_of(each, "status", ""))));
}

static char *describe_dissent(json_object *each) {
    return g_strdup_printf("disagrees  %s  was %s, now %.0f%% %s", text_of(each, "tac", ""),
                           text_of(each, "model", ""),
                           100 * json_object_get_double(json_object_object_get(each, "share")),
                           text_of(each, "recent_model", "other models"));
}

static void add_events(GString *out, json_object *events, char *(*describe)(json_object *)) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %T");
    for (size_t index = 0; events && index < json_object_array_length(events); index++) {
        g_autofree char *event = describe(json_object_array_get_idx(events, index)),
                        *safe = without_controls(event);
        g_string_append_printf(out, "%s  %s\n", time, safe);
    }
}

static bool write_events(void *context, const char *data, size_t size, tacit_error **error) {
    g_autofree char *line = g_strndup(data, size);
    g_autoptr(GString) out = g_string_new(NULL);
    json_object *stage = json_tokener_parse(line);
    add_events(out, json_object_object_get(stage, "new"), describe_newcomer);
    add_events(out, json_object_object_get(stage, "disagreeing"), describe_dissent);
    console_clear();
    bool ok = write_output(context, out->str, out->len, error);
    g_autofree char *status = g_strdup_printf("%s rows, %s a second, lag %.1f s, %s TACs",
                                              text_of(stage, "points", "0"), text_of(stage, "rate", "-"),
                                              json_object_get_double(json_object_object_get(stage, "lag")),
                                              text_of(stage, "tacs", "0"));
    console_status(status);
    json_object_put(stage);
    return ok;
}

static bool run(const call *self, tacit_error **error) {
    const char *output = call_flag(self, "output");
    bool readable = output ? !g_ascii_strcasecmp(output, "table") : isatty(STDOUT_FILENO);
    if (output && !readable && g_ascii_strcasecmp(output, "json") != 0)
        return tacit_error_set(error, TACIT_MISUSED, "--output takes %s, not '%s'", flags[0].argument,
                               output);
    stop_on_signals(self);
    return tacit_watch(self->argument_count ? self->arguments[0] : NULL, self->options,
                       readable ? write_events : write_output, NULL, error);
}

const command watch_command = {
    .name = "watch",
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
    .options = "db " FEED_OPTIONS " interface filter latency window batch replay wait " METHOD_OPTIONS
               " " LOG_OPTIONS,
    .flags = flags,
    .run = run,
};
