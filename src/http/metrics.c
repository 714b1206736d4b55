#include "http/metrics.h"

static void add_value(buffer *out, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    buffer_printf(out, " %s\n", g_ascii_formatd(text, sizeof text, "%.13g", value));
}

void metric_declare(buffer *out, const char *name, const char *help) {
    buffer_printf(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name,
                  g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

void metric_add(buffer *out, const char *name, const char *help, double value) {
    metric_declare(out, name, help);
    buffer_add(out, slice_of(name));
    add_value(out, value);
}

void metric_add_labelled(buffer *out, const char *name, const char *label, const char *text, double value) {
    buffer_printf(out, "%s{%s=\"", name, label);
    for (; *text; text++) {
        if (strchr("\\\"\n", *text))
            buffer_add_char(out, '\\');
        buffer_add(out, *text == '\n' ? SLICE("n") : (slice){text, 1});
    }
    buffer_add(out, SLICE("\"}"));
    add_value(out, value);
}

buffer *metrics_begin(http_reply *reply, int64_t started) {
    reply->type = "text/plain; version=0.0.4; charset=utf-8";
    buffer *out = &reply->body;
    metric_declare(out, "tacit_build_info", "The release that runs");
    metric_add_labelled(out, "tacit_build_info", "version", tacit_version(), 1);
    metric_add(out, "tacit_start_timestamp_seconds", "When the job started",
               (double)started / G_USEC_PER_SEC);
    return out;
}
