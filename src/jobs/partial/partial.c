#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/conclude.h"
#include "jobs/learn/gather.h"
#include "jobs/partial/chain.h"
#include "jobs/partial/evidence_lines.h"
#include "jobs/partial/remote.h"

#include <inttypes.h>
#include <tacit/partial.h>

static bool write_evidence(const inputs *all, evidence *seen, const method_settings *settings,
                           line_writer *out, tacit_error **error) {
    if (option_is(all->options, "step", "extract"))
        return chain_extract(seen, settings, out, error);
    if (option_is(all->options, "step", "count-tacs"))
        return notes_write(all, out, error) && devices_write(seen, LINE_TOTAL, out, error);
    return notes_write(all, out, error) && devices_write(seen, LINE_DEVICE, out, error) &&
           sightings_write(seen, settings->threads, out, error);
}

/* A split without a usable row is no failure: whoever reads the whole result judges that. */
static bool map_logs(inputs *all, line_writer *out, tacit_error **error) {
    gather *counts = gather_new(all->options);
    scan_job job = {.context = counts, .needs_agent = true, .wants_time = true, .take = gather_take};
    method_settings settings;
    bool ok = method_settings_read(&settings, all->options, error) &&
              scan_some(all, 0, all->count, &job, error) && inputs_finish(all, error);
    evidence *seen = ok ? gather_finish(counts, error) : NULL;
    gather_free(counts);
    ok = seen && write_evidence(all, seen, &settings, out, error) && line_writer_flush(out, error);
    if (ok) {
        g_autofree char *read = inputs_summary(all);
        say(all->options, TACIT_SUMMARY, "%s: %" PRIu64 " lines", read, out->lines);
    }
    evidence_free(seen);
    method_settings_free(&settings);
    return ok;
}

static bool map_step(inputs *all, line_writer *out, tacit_error **error) {
    if (option_is(all->options, "step", "count-keywords"))
        return chain_count_keywords(&all->files, out, error);
    return option_is(all->options, "step", "assign") ? assign_files(&all->files, all->options, out, error)
                                                     : map_logs(all, out, error);
}

static bool check_step(const tacit_options *options, const char *const *steps, tacit_error **error) {
    const char *given = option_text(options, "step");
    g_autofree char *known = g_strjoinv(", ", (char **)steps);
    return !given || g_strv_contains(steps, given) ||
           fail_misuse(error, "--step takes one of %s here, not '%s'", known, given);
}

bool tacit_map(const char *const *paths, size_t path_count, const tacit_options *options, tacit_writer *write,
               void *context, tacit_error **error) {
    if (!check_step(options, (const char *[]){"extract", "count-tacs", "count-keywords", "assign", NULL},
                    error))
        return false;
    inputs all;
    line_writer out = {.write = write, .context = context};
    bool ok = inputs_open(&all, paths, path_count, options, error) && map_step(&all, &out, error) &&
              line_writer_flush(&out, error);
    line_writer_free(&out);
    inputs_close(&all);
    return ok;
}

static bool write_line(void *out, const partial_line *line, tacit_error **error) {
    return line_write(out, line, error);
}

static bool reduce_files(const path_list *files, const tacit_options *options, line_writer *out,
                         tacit_error **error) {
    if (option_is(options, "step", "filter"))
        return chain_filter(files, (size_t)option_number(options, "candidates"), out, error);
    if (option_is(options, "step", "coefficient"))
        return chain_coefficient(files, out, error);
    return lines_read(files, LINES_MERGED, write_line, out, error);
}

bool tacit_reduce(const char *const *paths, size_t path_count, const tacit_options *options,
                  tacit_writer *write, void *context, tacit_error **error) {
    if (!check_step(options, (const char *[]){"filter", "coefficient", NULL}, error))
        return false;
    path_list files;
    line_writer out = {.write = write, .context = context};
    bool ok = path_list_expand(&files, paths, path_count, options, error) &&
              reduce_files(&files, options, &out, error) && line_writer_flush(&out, error);
    line_writer_free(&out);
    path_list_free(&files);
    return ok;
}
