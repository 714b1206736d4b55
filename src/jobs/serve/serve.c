/* The routes of `tacit serve`. openapi.json describes them. */
#include "base/error.h"
#include "base/json_text.h"
#include "base/options.h"
#include "http/metrics.h"
#include "jobs/serve/batch.h"
#include "jobs/serve/replica.h"
#include "lookup/devices.h"

#include <stdatomic.h>
#include <stdio.h>
#include <tacit/serve.h>

extern const char asset_openapi_json[];

enum { OUTCOMES = TACIT_MALFORMED + 1 };

static const struct {
    const char *name;
    unsigned status;
} outcomes[OUTCOMES] = {[TACIT_FOUND] = {"found", HTTP_OK},
                        [TACIT_UNKNOWN] = {"unknown", HTTP_NOT_FOUND},
                        [TACIT_MALFORMED] = {"malformed", HTTP_BAD_REQUEST}};

typedef struct service {
    replica *answers;
    int64_t started;
    _Atomic uint64_t lookups[OUTCOMES];
} service;

/* Appends the entry's record, or why it has none, and returns the status that says so. */
static unsigned add_result(service *self, const tacit_devices *devices, slice entry, buffer *out) {
    tacit_device found = tacit_devices_lookup(devices, entry.data, entry.size);
    unsigned status = outcomes[found.outcome].status;
    atomic_fetch_add_explicit(&self->lookups[found.outcome], 1, memory_order_relaxed);
    if (found.outcome == TACIT_FOUND) {
        devices_add_json(devices, &found, out);
        return status;
    }
    json_add_text_member(out,
                         "{\"error\":", found.problem ? found.problem : "the repository has no such TAC");
    if (found.outcome == TACIT_UNKNOWN)
        json_add_text_member(out, ",\"tac\":", found.tac);
    buffer_printf(out, ",\"code\":%u}", status);
    return status;
}

static void answer_device(void *context, const http_request *request, http_reply *reply) {
    service *self = context;
    snapshot *current = replica_snapshot(self->answers);
    reply->status = add_result(self, current->devices, request->rest, &reply->body);
    buffer_add_char(&reply->body, '\n');
    snapshot_release(current);
}

typedef struct batch_reply {
    service *from;
    snapshot *answers;
    buffer *out;
} batch_reply;

static void add_entry(void *context, slice entry) {
    const batch_reply *self = context;
    if (self->out->size > 1)
        buffer_add_char(self->out, ',');
    add_result(self->from, self->answers->devices, entry, self->out);
}

static void answer_batch(void *context, const http_request *request, http_reply *reply) {
    batch_reply results = {context, replica_snapshot(((service *)context)->answers), &reply->body};
    buffer_add_char(&reply->body, '[');
    batch_outcome outcome = batch_read(request->body, add_entry, &results);
    buffer_add(&reply->body, SLICE("]\n"));
    snapshot_release(results.answers);
    if (outcome == BATCH_TOO_LONG)
        http_refuse(reply, HTTP_TOO_LARGE, "a batch may have 10,000 entries at most");
    else if (outcome == BATCH_MALFORMED)
        http_refuse(reply, HTTP_BAD_REQUEST, "the body must be a JSON array of IMEIs or TACs");
}

static void answer_page(void *context, const http_request *request G_GNUC_UNUSED, http_reply *reply) {
    if ((reply->shared = replica_page(((service *)context)->answers)))
        reply->type = "text/html; charset=utf-8";
    else
        http_refuse(reply, HTTP_UNAVAILABLE, "the report could not be made; `tacit report` says why");
}

static void answer_description(void *context G_GNUC_UNUSED, const http_request *request G_GNUC_UNUSED,
                               http_reply *reply) {
    buffer_add(&reply->body, slice_of(asset_openapi_json));
}

/* Not the error's own message, which names a path to callers without a token. */
static const char *describe_problem(tacit_error_code problem) {
    switch (problem) {
    case TACIT_ERROR_MISSING:
        return "the repository is missing";
    case TACIT_ERROR_DAMAGED:
    case TACIT_ERROR_FOREIGN:
        return "the repository is damaged, or another kind of file";
    default:
        return problem ? "the repository cannot be read" : NULL;
    }
}

static void answer_health(void *context, const http_request *request G_GNUC_UNUSED, http_reply *reply) {
    replica_health health = replica_check(((service *)context)->answers);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(health.loaded / G_USEC_PER_SEC);
    g_autofree char *loaded = g_date_time_format_iso8601(time);
    json_add_text_member(&reply->body, "{\"status\":", health.problem ? "stale" : "ok");
    json_add_text_member(&reply->body, ",\"loaded\":", loaded);
    if (health.problem)
        json_add_text_member(&reply->body, ",\"problem\":", describe_problem(health.problem));
    buffer_add(&reply->body, SLICE("}\n"));
}

static void answer_metrics(void *context, const http_request *request, http_reply *reply) {
    service *self = context;
    replica_health health = replica_check(self->answers);
    buffer *out = metrics_begin(reply, self->started);
    metric_declare(out, "tacit_http_responses_total", "Replies, by HTTP status");
    for (unsigned status = HTTP_OK; status < HTTP_STATUSES; status++) {
        uint64_t count = http_count(request->server, status);
        char code[sizeof "599"];
        if ((count || status == HTTP_OK) && snprintf(code, sizeof code, "%u", status) > 0)
            metric_add_labelled(out, "tacit_http_responses_total", "code", code, (double)count);
    }
    metric_declare(out, "tacit_lookups_total", "Entries looked up, alone or in batches, by outcome");
    for (size_t outcome = 0; outcome < OUTCOMES; outcome++)
        metric_add_labelled(out, "tacit_lookups_total", "outcome", outcomes[outcome].name,
                            (double)self->lookups[outcome]);
    metric_add(out, "tacit_repository_up", "0 while the answers are the last good ones", !health.problem);
    metric_add(out, "tacit_last_load_timestamp_seconds", "When the answers were read",
               (double)health.loaded / G_USEC_PER_SEC);
    metric_add(out, "tacit_reloads_total", "Times that the answers were renewed", (double)health.reloads);
    metric_add(out, "tacit_reload_failures_total", "Times that renewing them failed",
               (double)health.failures);
}

bool tacit_serve(const tacit_options *options, tacit_error **error) {
    static const http_route routes[] = {{"GET", "/v1/devices/*", answer_device, false},
                                        {"POST", "/v1/devices", answer_batch, false},
                                        {"GET", "/healthz", answer_health, true},
                                        {"GET", "/metrics", answer_metrics, false},
                                        {"GET", "/openapi.json", answer_description, true},
                                        {"GET", "/", answer_page, false},
                                        {0}};
    if (option_given(options, "report"))
        return fail_misuse(error, "a server writes no file: its report is at /");
    service self = {.answers = replica_open(options, error), .started = g_get_real_time()};
    http_server *server =
        self.answers ? http_start(routes, &self, options_threads(options), options, error) : NULL;
    bool ok = server != NULL;
    if (ok)
        replica_follow(self.answers);
    http_stop(server);
    replica_close(self.answers);
    return ok && options_check_cancel(options, error);
}
