#include "live.h"

enum { BAR_WIDTH = 10, SHOWN_COORDINATES = 40 };

static void append_centre(GString *view, json_object *cluster, json_object *columns) {
    json_object *terms = json_object_object_get(cluster, "terms");
    json_object *list = terms ? terms : json_object_object_get(cluster, "centroid");
    for (size_t index = 0; index < MIN(json_object_array_length(list), SHOWN_COORDINATES); index++) {
        json_object *item = json_object_array_get_idx(list, index);
        if (columns && !terms)
            g_string_append_printf(view, " %s",
                                   json_object_get_string(json_object_array_get_idx(columns, index)));
        if (terms)
            g_string_append_printf(view, " %s", json_object_get_string(item));
        else
            g_string_append_printf(view, columns ? "=%.5g" : " %.5g", json_object_get_double(item));
    }
}

static void append_models(GString *view, json_object *models) {
    if (!models)
        return;
    g_string_append_printf(view, "%29s", "");
    for (size_t index = 0; index < json_object_array_length(models); index++) {
        json_object *each = json_object_array_get_idx(models, index);
        g_string_append_printf(view, "%s %s %.0f%%", index ? "," : "",
                               stage_text(each, "model", stage_text(each, "family", "unknown")),
                               100 * stage_number(each, "share"));
    }
    g_string_append_c(view, '\n');
}

static void append_ids(GString *line, json_object *ids) {
    bool is_list = json_object_is_type(ids, json_type_array);
    for (size_t index = 0; index < (is_list ? json_object_array_length(ids) : 1); index++)
        g_string_append_printf(line, " %s",
                               json_object_get_string(is_list ? json_object_array_get_idx(ids, index) : ids));
}

static void append_changes(GString *events, json_object *stage) {
    static const char *const kinds[] = {"born", "died", "split", "merged"};
    size_t before = events->len;
    for (size_t kind = 0; stage_number(stage, "stage") > 1 && kind < G_N_ELEMENTS(kinds); kind++) {
        json_object *list = json_object_object_get(stage, kinds[kind]);
        for (size_t index = 0; index < json_object_array_length(list); index++) {
            json_object *item = json_object_array_get_idx(list, index),
                        *from = json_object_object_get(item, "from");
            if (events->len == before)
                g_string_append_printf(events, "stage %.0f: %s", stage_number(stage, "stage"), kinds[kind]);
            else if (from || !index)
                g_string_append_printf(events, "; %s", kinds[kind]);
            append_ids(events, from ? from : item);
            if (from)
                append_ids(g_string_append(events, " into"), json_object_object_get(item, "into"));
        }
    }
    if (events->len > before)
        g_string_append_c(events, '\n');
}

static void paint(json_object *stage, GString *events, GString *view) {
    append_changes(events, stage);
    g_string_append_printf(
        view, "cost    %10.5g    %s; %.0f rows skipped\n\ncluster       size\n", stage_number(stage, "cost"),
        json_object_get_string(json_object_object_get(stage, "metric")), stage_number(stage, "skipped"));
    json_object *clusters = json_object_object_get(stage, "clusters");
    for (size_t index = 0; index < json_object_array_length(clusters); index++) {
        json_object *cluster = json_object_array_get_idx(clusters, index);
        g_string_append_printf(view, "%7.0f %10.0f ", stage_number(cluster, "id"),
                               stage_number(cluster, "size"));
        append_bar(view, stage_number(cluster, "size") / stage_number(stage, "window"), BAR_WIDTH);
        append_centre(view, cluster, json_object_object_get(stage, "columns"));
        g_string_append_c(view, '\n');
        append_models(view, json_object_object_get(cluster, "models"));
        json_object *examples = json_object_object_get(cluster, "examples");
        for (size_t each = 0; examples && each < json_object_array_length(examples); each++)
            g_string_append_printf(view, "%30s%s\n", "",
                                   json_object_get_string(json_object_array_get_idx(examples, each)));
    }
}

static bool run(const call *self, tacit_error **error) {
    live_view view = live_start(self, paint);
    if (!call_flag(self, "hosts"))
        stop_on_signals(self);
    return tacit_cluster(self->arguments[0], self->options, live_write, &view, error);
}

const command cluster_command = {
    .name = "cluster",
    .group = GROUP_STREAMS,
    .arguments = "SOURCE -k K|auto",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Run K-means over a file, or a stream in a sliding window",
    .details =
        "A SOURCE is a file, - for standard input, a spool folder or a Kafka topic. It holds a table of\n"
        "numbers, Parquet, JSON Lines, svmlight or, with --text, text. A terminal shows a live view; a pipe "
        "gets\n"
        "one JSON object a stage. Ctrl-C finishes the stage. Limits: 16384 clusters, values to 1e15.\n\n"
        "Examples:\n"
        "  tacit cluster points.csv -k 8 --metric euclidean --labels members.txt\n"
        "  tacit cluster posts.tsv -k auto --text text --examples 3 --save-model posts.json\n"
        "  tacit cluster new.tsv --text text --model posts.json --labels members.txt\n"
        "  tacit cluster xdr/ -k 6 --hosts host --db models.db\n"
        "  sensors | tacit cluster - -k 5 --columns 2-91 --latency 500ms --report run.html\n"
        "  tacit cluster posts.tsv -k 5 --text text --topics topics.txt --window paper --replay 3600\n",
    .options = "clusters metric columns text examples topics stop-words init model save-model labels seed "
               "window latency "
               "memory batch factor growth passes tolerance replay time clock pass-overhead point-cost "
               "checkpoint engine report listen token-file no-token hosts db imei sessions " FEED_OPTIONS
               " " TABLE_OPTIONS,
    .flags = live_flags,
    .run = run,
};
