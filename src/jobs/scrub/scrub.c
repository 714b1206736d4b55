/* The uploader: logs in, one table without personal data out. */
#include "model/scrub.h"
#include "base/error.h"
#include "base/options.h"
#include "ingest/log/privacy.h"
#include "ingest/reader/scan.h"
#include "ingest/text/cell_writer.h"
#include "jobs/scrub/pseudonym.h"

#include <inttypes.h>
#include <sodium.h>
#include <tacit/analysis.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CLEAN_SLOTS = 1 << 18, HANDSET_SLOTS = 1 << 18 };

/* Where an output column comes from: a role of the record, or else ROLES and one of the kept cells. */
typedef struct output_column {
    log_role role;
    size_t kept;
} output_column;

typedef struct known_handset {
    char digits[HANDSET_DIGITS], pseudonym[PSEUDONYM_IMEI_SIZE], padding[3];
} known_handset;

/* Agents and handsets repeat, so each worker remembers what it made of them. */
typedef struct scrub_worker {
    buffer page, cell;
    uint64_t masked;
    uint64_t clean[CLEAN_SLOTS]; /* hashes of agents that hold no id */
    known_handset handsets[HANDSET_SLOTS];
} scrub_worker;

typedef struct scrubbing {
    pseudonyms keys;
    uint64_t seed;
    char **keep;
    scrub_worker *workers;
    tacit_writer *write;
    void *context;

    /* The first section decides these. */
    cell_style style;
    GArray *columns;
    buffer header;

    bool has_hint, lost_hint;
    GPtrArray *disguised; /* names of the kept columns that identify people */
} scrubbing;

static bool choose(void *context, const layout *shape, const sample *first_rows, GArray *extra,
                   void *job_section, tacit_error **error) {
    const scrubbing *self = context;
    column_guard *guards = job_section;
    for (size_t index = 0; self->keep[index]; index++) {
        int column;
        if (!layout_resolve(shape, "keep", self->keep[index], &column, error))
            return false;
        guards[index] = guard_column(shape, first_rows, column);
        g_array_append_val(extra, column);
    }
    return true;
}

static log_role role_of(const log_columns *found, int column) {
    static const log_role roles[] = {ROLE_IMEI, ROLE_AGENT, ROLE_HINT};
    for (size_t index = 0; index < G_N_ELEMENTS(roles); index++)
        if (found->columns[roles[index]] == column)
            return roles[index];
    return ROLES;
}

static void add_column(scrubbing *self, output_column column, const char *name) {
    if (self->columns->len)
        buffer_add_char(&self->header, self->style.delimiter);
    cell_write(self->style, slice_of(name), &self->header);
    g_array_append_val(self->columns, column);
}

static void plan_columns(scrubbing *self, const layout *shape, const log_columns *found) {
    static const char *const role_names[ROLES] = {
        [ROLE_IMEI] = "imei", [ROLE_AGENT] = "user_agent", [ROLE_HINT] = "sec-ch-ua-model"};
    bool keeps_delimiter = shape->format == &delimited_format && shape->delimiter != ' ';
    self->style = (cell_style){CELLS_DELIMITED, keeps_delimiter ? shape->delimiter : '\t'};
    self->has_hint = found->columns[ROLE_HINT] != NO_COLUMN;
    bool listed[ROLES + 1] = {[ROLE_HINT] = !self->has_hint};
    for (size_t index = 0; self->keep[index]; index++)
        listed[role_of(found, shape->selected[index])] = true;
    for (log_role role = 0; role < ROLES; role++)
        if (role_names[role] && !listed[role])
            add_column(self, (output_column){role, 0}, role_names[role]);
    for (size_t index = 0; self->keep[index]; index++) {
        log_role role = role_of(found, shape->selected[index]);
        g_autofree char *name = guarded_name(shape, shape->selected[index]);
        bool keeps_name = role == ROLES || (shape->named && shape->format == &delimited_format);
        add_column(self, (output_column){role, index}, keeps_name ? name : role_names[role]);
    }
    buffer_add_char(&self->header, '\n');
}

static bool inspect(void *context, const layout *shape, const sample *first_rows G_GNUC_UNUSED,
                    const log_section *bound, tacit_error **error) {
    scrubbing *self = context;
    if (bound->columns.columns[ROLE_KEY] != NO_COLUMN)
        return fail_misuse(error, "scrub needs IMEIs, and takes no --key; the secret is --key-file");
    if (!self->columns->len)
        plan_columns(self, shape, &bound->columns);
    self->lost_hint = self->lost_hint || (!self->has_hint && bound->columns.columns[ROLE_HINT] != NO_COLUMN);
    const column_guard *guards = bound->job;
    for (size_t index = 0; self->keep[index]; index++)
        if (guards[index].risk != COLUMN_ORDINARY &&
            role_of(&bound->columns, shape->selected[index]) == ROLES &&
            !g_ptr_array_find(self->disguised, self->keep[index], NULL))
            g_ptr_array_add(self->disguised, self->keep[index]);
    return !self->header.failed || fail_memory(error);
}

static known_handset *handset_slot(scrub_worker *own, const imei *id) {
    return &own->handsets[XXH3_64bits(id->digits, MIN(id->size, HANDSET_DIGITS)) % HANDSET_SLOTS];
}

static uint64_t hash_agent(const scrubbing *self, slice agent) {
    return XXH3_64bits_withSeed(agent.data, agent.size, self->seed);
}

static slice disguise_imei(const scrubbing *self, scrub_worker *own, const record *request) {
    char digits[HANDSET_DIGITS] = {0};
    memcpy(digits, request->id.digits, MIN(request->id.size, sizeof digits));
    known_handset *known = handset_slot(own, &request->id);
    if (memcmp(known->digits, digits, sizeof digits) != 0) {
        memcpy(known->digits, digits, sizeof digits);
        pseudonym_of_imei(&self->keys, &request->id, known->pseudonym);
    }
    return (slice){known->pseudonym, PSEUDONYM_IMEI_SIZE};
}

static slice mask_text(scrub_worker *own, slice text, bool (*mask)(slice, buffer *)) {
    g_autofree char *plain = is_plain_text(text) ? NULL : plain_text_copy(text);
    own->masked += mask(plain ? slice_of(plain) : text, &own->cell);
    return buffer_text(&own->cell);
}

static slice mask_agent(scrub_worker *own, slice agent, uint64_t hash) {
    uint64_t *slot = &own->clean[hash % CLEAN_SLOTS];
    if (*slot != hash && !slice_equal(mask_text(own, agent, mask_ids), agent))
        return buffer_text(&own->cell);
    *slot = hash;
    return agent;
}

static slice guard_kept(const scrubbing *self, scrub_worker *own, column_guard guard, slice cell) {
    if (guard.risk == COLUMN_ORDINARY) {
        own->masked += guard_cell(guard, cell, &own->cell);
    } else if (slice_trim(cell).size) {
        char pseudonym[PSEUDONYM_TEXT_SIZE];
        pseudonym_of_text(&self->keys, slice_trim(cell), pseudonym);
        buffer_add(&own->cell, (slice){pseudonym, sizeof pseudonym});
    }
    return buffer_text(&own->cell);
}

static bool take(void *context, const scan_step *step, tacit_error **error) {
    const scrubbing *self = context;
    scrub_worker *own = &self->workers[step->worker];
    const column_guard *guards = step->bound->job;
    uint64_t hashes[BATCH_ROWS];
    size_t count = step->records->count;
    for (size_t index = 0; index < count; index++) {
        const record *request = &step->records->items[index];
        __builtin_prefetch(&own->clean[(hashes[index] = hash_agent(self, request->agent)) % CLEAN_SLOTS]);
        __builtin_prefetch(handset_slot(own, &request->id));
    }
    for (size_t index = 0; index < count; index++) {
        const record *request = &step->records->items[index];
        const slice *kept = rows_cells(step->batch, request->row);
        for (guint place = 0; place < self->columns->len; place++) {
            output_column column = g_array_index(self->columns, output_column, place);
            own->cell.size = 0;
            slice text = column.role == ROLE_IMEI ? disguise_imei(self, own, request)
                         : column.role == ROLES
                             ? guard_kept(self, own, guards[column.kept], kept[column.kept])
                         : column.role == ROLE_AGENT ? mask_agent(own, request->agent, hashes[index])
                                                     : mask_text(own, request->hint, mask_ids_in_model);
            cell_write(self->style, text, &own->page);
            buffer_add_char(&own->page, place + 1 < self->columns->len ? self->style.delimiter : '\n');
        }
    }
    return !(own->page.failed || own->cell.failed) || fail_memory(error);
}

static bool flush(const scrubbing *self, buffer *text, tacit_error **error) {
    size_t size = text->size;
    text->size = 0;
    return !size || self->write(self->context, text->data, size, error);
}

static bool commit(void *context, const scan_step *step, tacit_error **error) {
    scrubbing *self = context;
    return flush(self, &self->header, error) && flush(self, &self->workers[step->worker].page, error);
}

static void report(const scrubbing *self, const inputs *all, uint64_t masked) {
    for (guint index = 0; index < self->disguised->len; index++)
        say(all->options, TACIT_WARNING,
            "--keep %s: its values may identify people, so pseudonyms replace them",
            (char *)self->disguised->pdata[index]);
    if (self->lost_hint)
        say(all->options, TACIT_WARNING,
            "the first input has no Sec-CH-UA-Model column, so that of a later one was dropped; scrub it on "
            "its own");
    if (!option_given(all->options, "key-file"))
        say(all->options, TACIT_WARNING,
            "without --key-file, a handset gets another pseudonym in each run, and so counts again");
    g_autofree char *read = inputs_summary(all);
    say(all->options, TACIT_SUMMARY, "%s: kept %u columns, and masked ids in %" PRIu64 " cell%s", read,
        self->columns->len, masked, plural(masked));
}

bool tacit_scrub(const char *const *paths, size_t path_count, const tacit_options *options,
                 tacit_writer *write, void *context, tacit_error **error) {
    unsigned threads = options_threads(options);
    g_auto(GStrv) keep = option_list(options, "keep");
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(output_column));
    g_autoptr(GPtrArray) disguised = g_ptr_array_new();
    scrubbing self = {.keep = keep,
                      .workers = pages_new(threads * sizeof(scrub_worker)),
                      .write = write,
                      .context = context,
                      .columns = columns,
                      .disguised = disguised};
    if (!self.workers)
        return fail_memory(error);
    scan_job job = {.context = &self,
                    .needs_agent = true,
                    .choose = choose,
                    .inspect = inspect,
                    .section_size = g_strv_length(keep) * sizeof(column_guard),
                    .take = take,
                    .commit = commit};
    inputs all;
    bool ok = inputs_open(&all, paths, path_count, options, error) &&
              pseudonyms_init(&self.keys, option_text(options, "key-file"), error);
    if (ok)
        randombytes_buf(&self.seed, sizeof self.seed);
    ok = ok && scan_all(&all, &job, error);
    uint64_t masked = 0;
    for (unsigned worker = 0; worker < threads; worker++) {
        masked += self.workers[worker].masked;
        buffer_free(&self.workers[worker].page);
        buffer_free(&self.workers[worker].cell);
    }
    if (ok)
        report(&self, &all, masked);
    pages_free(self.workers, threads * sizeof(scrub_worker));
    pseudonyms_wipe(&self.keys);
    buffer_free(&self.header);
    inputs_close(&all);
    return ok;
}
