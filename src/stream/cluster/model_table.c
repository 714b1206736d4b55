#include "stream/cluster/model_table.h"

#include "base/error.h"
#include "ingest/reader/stretch.h"
#include "stream/points/detect.h"
#include "stream/points/reader.h"

#include <inttypes.h>

static bool add_centre(void *context, point_row *row, tacit_error **error) {
    return row->skipped || points_add(context, row->values, row->indices, row->count) || fail_memory(error);
}

static bool read_batches(stretch_reader *reader, typed_source *typed, const char *name, tacit_error **error) {
    for (stream_block some = {.lines.name = name};; some.lines.lines_before += some.typed.count) {
        if (!typed_source_next(typed, SIZE_MAX, &some.typed, error))
            return error_prefix(error, name);
        if (!some.typed.batch)
            return true;
        if (!stretch_read(reader, &some, error))
            return false;
    }
}

bool model_read_table(cluster_model self, slice text, typed_source *typed, const char *name,
                      tacit_error **error) {
    point_queue given = {0};
    point_reader reader = {.space = self.space, .take = add_centre, .context = &given};
    stretch_reader lines = {.bind = point_reader_bind,
                            .take = point_reader_take,
                            .context = &reader,
                            .detect = point_layout_detect};
    bool ok =
        typed ? read_batches(&lines, typed, name, error)
              : stretch_read(&lines,
                             &(stream_block){.lines = {text.data, text.size, name, 0, text.data, text.size}},
                             error);
    const skip_count *bad = skips_first_bad(&reader.skipped);
    if (ok && bad)
        ok = fail(error, "%s: line %" PRIu64 ": %s; mend this centre", name, bad->first, bad->reason->text);
    if (ok && (!given.count || given.count > MOST_CLUSTERS))
        ok = fail(error, "%s: it has %zu centres; give 1 to %d, one a row", name, given.count, MOST_CLUSTERS);
    ok = ok && (centres_reset(self.means, given.count, given.dimensions) || fail_memory(error));
    for (size_t cluster = 0; ok && cluster < given.count; cluster++)
        point_add_to(points_at(&given, cluster), 1, centre_row(self.means, cluster));
    stretch_reader_free(&lines);
    point_reader_free(&reader);
    points_free(&given);
    return ok;
}
