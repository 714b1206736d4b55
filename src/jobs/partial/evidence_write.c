#include "base/options.h"
#include "jobs/partial/evidence_lines.h"

#include <inttypes.h>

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
        for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
            sighting_list list = page_sightings(page, index, kind);
            for (const sighting *const *row = list.items; row < list.items + list.count; row++) {
                partial_line line = {.kind = LINE_AGENT + kind,
                                     .group = page->devices[index].key,
                                     .name = list.texts[(*row)->text],
                                     .count = (*row)->records,
                                     .handsets = (*row)->shown_by};
                if (!line_write(out, &line, error))
                    return false;
            }
        }
    return true;
}

bool sightings_write(evidence *seen, unsigned threads, line_writer *out, tacit_error **error) {
    return evidence_read(seen, 0, threads, write_page, out, error);
}

/* A sum of the lines' hashes, which no order of lines changes. */
static bool add_to_digest(void *context, const char *data, size_t size, tacit_error **error G_GNUC_UNUSED) {
    XXH128_hash_t *sum = context;
    for (slice rest = {data, size}; rest.size;) {
        slice line = slice_take(&rest, '\n');
        XXH128_hash_t hash = XXH3_128bits(line.data, line.size);
        sum->low64 += hash.low64;
        sum->high64 += hash.high64;
    }
    return true;
}

typedef struct digester {
    line_writer out;
    size_t devices_done;
} digester;

/* The lines are version 1's, and leave out what depends on how the log was cut: sampled codes, and hosts. */
static bool digest_device(digester *self, const evidence_page *page, size_t index, tacit_error **error) {
    const device *each = &page->devices[index];
    partial_line line = {.kind = LINE_DEVICE,
                         .group = each->key,
                         .count = each->records,
                         .first_seen = each->first_seen,
                         .last_seen = each->last_seen,
                         .handsets = each->handsets,
                         .is_first_version = true};
    line.handsets.sampled = NULL;
    bool is_new = page->first_device + index == self->devices_done,
         ok = !is_new || line_write(&self->out, &line, error);
    self->devices_done += is_new;
    line.handsets = (handset_set){0};
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
        sighting_list list = page_sightings(page, index, kind);
        line.kind = LINE_AGENT + kind;
        for (const sighting *const *row = list.items; ok && row < list.items + list.count; row++) {
            line.name = list.texts[(*row)->text];
            line.count = (*row)->records;
            line.sample = sketch_of(&(*row)->shown_by);
            ok = (kind == EVIDENCE_HOST && !slice_equal(line.name, SLICE(ANY_HOST))) ||
                 line_write(&self->out, &line, error);
        }
    }
    return ok;
}

static bool digest_page(void *context, const evidence_page *page, tacit_error **error) {
    for (size_t index = 0; index < page->device_count; index++)
        if (!digest_device(context, page, index, error))
            return false;
    return true;
}

char *name_by_content(evidence *seen, tacit_error **error) {
    XXH128_hash_t sum = {0};
    digester self = {{.write = add_to_digest, .context = &sum}, 0};
    bool ok = evidence_read_unordered(seen, digest_page, &self, error) && line_writer_flush(&self.out, error);
    line_writer_free(&self.out);
    return ok ? g_strdup_printf("partial result %016" PRIx64 "-%016" PRIx64, sum.high64, sum.low64) : NULL;
}
