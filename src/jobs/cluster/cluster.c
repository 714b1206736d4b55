#include "base/error.h"
#include "base/options.h"
#include "ingest/typed/source.h"
#include "jobs/cluster/handsets.h"
#include "jobs/partial/remote.h"
#include "stream/cluster/clustering.h"

/* Takes over `job.given`. */
static bool cluster(stream_job job, tacit_error **error) {
    job.takes_typed = true;
    if (option_given(job.options, "engine"))
        return cluster_on_engine(job, error);
    if (option_given(job.options, "hosts"))
        return cluster_handsets(job, error);
    clustering *state = clustering_new(job.source, job.options, error);
    bool ok =
        state &&
        (!option_given(job.options, "db") ||
         fail_misuse(error, "--db gives the models of handsets; name their column of hosts with --hosts"));
    if (ok) {
        job.task = clustering_task(state);
        job.state = state;
        job.skipped = clustering_skips(state);
        ok = stream_run(job, error);
    } else {
        typed_source_close(job.given);
    }
    clustering_free(state);
    return ok;
}

bool tacit_cluster(const char *source_name, const tacit_options *options, tacit_writer *write, void *context,
                   tacit_error **error) {
    return cluster(
        (stream_job){.source = source_name, .options = options, .write = write, .context = context}, error);
}

bool tacit_cluster_arrow(struct ArrowArrayStream *table, tacit_table_kind kind, const tacit_options *options,
                         tacit_writer *write, void *context, tacit_error **error) {
    typed_source *given = typed_source_of_arrow(table);
    given->is_recorded = kind == TACIT_TABLE_WHOLE;
    return cluster(
        (stream_job){
            .source = "the table", .given = given, .options = options, .write = write, .context = context},
        error);
}
