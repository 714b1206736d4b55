#include "base/error.h"
#include "base/options.h"
#include "jobs/cluster/handsets.h"
#include "jobs/partial/remote.h"
#include "stream/cluster/clustering.h"

bool tacit_cluster(const char *source, const tacit_options *options, tacit_writer *write, void *context,
                   tacit_error **error) {
    if (option_given(options, "engine"))
        return cluster_on_engine(source, options, write, context, error);
    if (option_given(options, "hosts"))
        return cluster_handsets(source, options, write, context, error);
    if (option_given(options, "db"))
        return fail_misuse(error,
                           "--db gives the models of handsets; name their column of hosts with --hosts");
    clustering job;
    bool ok = clustering_start(&job, source, options, error);
    if (ok) {
        tacit_task task = clustering_task(&job);
        ok = tacit_stream_run(source, &task, &job, options, write, context, error);
    }
    clustering_free(&job);
    return ok;
}
