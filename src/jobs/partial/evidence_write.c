#include "base/options.h"
#include "jobs/partial/evidence_lines.h"

bool notes_write(const inputs *all, line_writer *out, tacit_error **error) {
    const skips *skipped = &all->counts.skipped;
    for (const skip_count *each = skipped->counts; each < skipped->counts + skipped->size; each++) {
        partial_line note = {
            .kind = LINE_SKIPPED, .name = slice_of(each->reason->text), .count = each->count};
        if (!line_write(out, &note, error))
            return false;
    }
    return !option_given(all->options, "key") || !all->rows ||
           line_write(out, &(partial_line){.kind = LINE_KEYED, .count = all->rows}, error);
}

bool devices_write(evidence *seen, line_kind kind, line_writer *out, tacit_error **error) {
    size_t count;
    const device *devices = evidence_devices(seen, &count, error);
    for (size_t index = 0; devices && index < count; index++) {
        const device *each = &devices[index];
        partial_line line = {.kind = kind,
                             .group = each->key,
                             .count = each->records,
                             .first_seen = each->first_seen,
                             .last_seen = each->last_seen,
                             .handsets = each->handsets};
        if (!line_write(out, &line, error))
            return false;
    }
    return devices;
}

static bool write_page(void *out, const evidence_page *page, tacit_error **error) {
    for (size_t index = 0; index < page->device_count; index++)
        for (size_t row = page->starts[index]; row < page->starts[index + 1]; row++) {
            const sighting *each = page->sightings[row];
            partial_line line = {.kind = LINE_AGENT,
                                 .group = page->devices[index].key,
                                 .name = page->agents[each->agent],
                                 .count = each->records,
                                 .sample = each->handsets};
            if (!line_write(out, &line, error))
                return false;
        }
    return true;
}

bool agents_write(evidence *seen, unsigned threads, line_writer *out, tacit_error **error) {
    return evidence_read(seen, 0, threads, write_page, out, error);
}
