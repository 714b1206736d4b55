#include "report/census.h"

#include "base/error.h"
#include "base/timestamp.h"
#include "store/changes.h"

#include <math.h>

const status_wording status_wordings[STATUSES] = {
    {"model", "Recognised", "The handsets themselves announce the model."},
    {"manual", "Set by hand", "Someone entered the answer, and traffic does not change it."},
    {"family", "Family only", "The traffic shows a family, such as iPhone or Android, but no model."},
    {"mixed", "Mixed", "Different devices show up behind it, as with routers, modules and clones."},
    {"unknown", "Unknown", "The traffic does not show what it is."},
    {"bogus", "Bogus", "A placeholder or test number, not a real device's."},
};

const confidence_band confidence_bands[BANDS] = {
    {"very-sure", "Very sure", "95% or more", 0.95},  {"sure", "Sure", "90% to 95%", 0.9},
    {"likely", "Likely", "75% to 90%", 0.75},         {"worth-checking", "Worth checking", "50% to 75%", 0.5},
    {"doubtful", "Doubtful", "under 50%", -INFINITY},
};

static int status_named(slice name) {
    for (int status = 0; status < STATUSES; status++)
        if (slice_equal(name, slice_of(status_wordings[status].name)))
            return status;
    return NO_STATUS;
}

static int64_t time_at(const census *self, const census_row *row, int column) {
    return time_read_any(&(time_reader){0}, slice_of(census_cell(self, row, column)));
}

static void add_row(census *self, size_t device) {
    const tacit_devices *devices = self->devices;
    census_row *row = &self->rows[self->count++];
    *row = (census_row){.device = device,
                        .key = devices_cell(devices, device, COLUMN_TAC),
                        .model = devices_cell(devices, device, COLUMN_MODEL),
                        .status = status_named(slice_of(devices_cell(devices, device, COLUMN_STATUS))),
                        .weights = {devices_value(devices, device, COLUMN_RECORDS).real,
                                    devices_value(devices, device, COLUMN_HANDSETS).real, 1}};
    tacit_value confidence = devices_value(devices, device, COLUMN_CONFIDENCE);
    row->band = row->status || confidence.type == TACIT_NULL ? NO_BAND : 0;
    while (row->band != NO_BAND && confidence.real < confidence_bands[row->band].from)
        row->band++;
    for (weight by = 0; by < WEIGHTS; by++) {
        self->totals[by] += row->weights[by];
        self->recognised[by] += is_recognised(row) ? row->weights[by] : 0;
        self->by_status[row->status][by] += row->weights[by];
    }
    int64_t first = time_at(self, row, COLUMN_FIRST_SEEN);
    if (first != NO_TIME && (first < self->first_seen || self->first_seen == NO_TIME))
        self->first_seen = first;
    self->last_seen = MAX(self->last_seen, time_at(self, row, COLUMN_LAST_SEEN));
}

/* While the rows are still in the order of the devices. NULL when out of memory. */
static census_row *row_of(census *self, slice key) {
    size_t device = devices_find(self->devices, key), end = self->count + self->removed;
    if (device >= FIRST_DEVICE_ROW && device < devices_seen_end(self->devices))
        return &self->rows[device - FIRST_DEVICE_ROW];
    if (self->removed && slice_equal(key, slice_of(self->rows[end - 1].key)))
        return &self->rows[end - 1];
    const char *copy = arena_copy(&self->text, key);
    if (!copy || !RESERVE(self->rows, self->capacity, end + 1))
        return NULL;
    self->rows[end] =
        (census_row){.device = device, .key = copy, .model = "", .status = NOT_KNOWN, .band = NO_BAND};
    self->removed++;
    return &self->rows[end];
}

static bool add_past(void *context, const change_entry *entry, tacit_error **error) {
    census *self = context;
    census_row *row = row_of(self, entry->key);
    past_answer past = {entry->update, arena_copy(&self->text, entry->model), status_named(entry->status)};
    if (!row || !past.model || !RESERVE(self->past, self->past_capacity, self->past_count + 1))
        return fail_memory(error);
    if (!row->past_count++) {
        row->first_past = self->past_count;
        row->before = (past_answer){0, "", NO_STATUS};
    }
    self->past[self->past_count++] = past;
    if (past.update <= self->baseline)
        row->before = past;
    bool is_same = past.status == row->before.status && !strcmp(past.model, row->before.model);
    row->change = is_same                           ? UNCHANGED
                  : past.status == NO_STATUS        ? CHANGE_REMOVED
                  : row->before.status == NO_STATUS ? CHANGE_NEW
                                                    : CHANGE_OTHER_ANSWER;
    return true;
}

static int busiest_first(const void *left_address, const void *right_address) {
    const census_row *left = left_address, *right = right_address;
    double lead = right->weights[BY_RECORDS] - left->weights[BY_RECORDS];
    return lead ? (lead > 0 ? 1 : -1) : (left->device > right->device) - (left->device < right->device);
}

bool census_read(census *self, repository *store, int64_t baseline, tacit_error **error) {
    *self = (census){.devices = devices_load(store, NULL, true, error),
                     .updates = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                     .baseline = baseline,
                     .first_seen = NO_TIME,
                     .last_seen = NO_TIME};
    if (!self->devices || !changes_times(store, self->updates, error))
        return false;
    if (!RESERVE(self->rows, self->capacity, devices_seen_end(self->devices)))
        return fail_memory(error);
    for (size_t device = FIRST_DEVICE_ROW; device < devices_seen_end(self->devices); device++)
        add_row(self, device);
    if (!changes_each(store, add_past, self, error))
        return false;
    qsort(self->rows, self->count, sizeof *self->rows, busiest_first);
    self->noun = devices_have_tacs(self->devices) ? "TAC" : "key";
    self->ranking = self->totals[BY_HANDSETS] ? BY_HANDSETS : BY_RECORDS;
    return true;
}

void census_free(census *self) {
    tacit_devices_free(self->devices);
    g_array_unref(self->updates);
    free(self->rows);
    free(self->past);
    arena_free(&self->text);
}
