#include "jobs/cluster/visits.h"

#include "base/error.h"
#include "base/options.h"
#include "model/host.h"
#include "model/scrub.h"

/* In lower case and with ids masked; nothing for a bare address. */
static void host_name(slice host, buffer *out) {
    bool has_letter = false;
    if (host.size > LONGEST_HOST)
        return;
    char lower[LONGEST_HOST];
    for (size_t index = 0; index < host.size; index++) {
        lower[index] = g_ascii_tolower(host.data[index]);
        has_letter = has_letter || g_ascii_isalpha(lower[index]) || lower[index] & 0x80;
    }
    if (has_letter)
        mask_ids((slice){lower, host.size}, out);
}

static bool find_host(visits *self, slice cell, uint32_t *host) {
    size_t known = self->spellings.count;
    uint32_t id = RESERVE(self->spelt_hosts, self->spelt_capacity, known + 1)
                      ? dictionary_add(&self->spellings, cell)
                      : NO_ID;
    if (id == NO_ID)
        return false;
    if (id == known) {
        self->name.size = 0;
        host_name(cell, &self->name);
        self->spelt_hosts[id] =
            self->name.size ? dictionary_add(&self->hosts, buffer_text(&self->name)) : NO_ID;
        if (self->name.failed || (self->name.size && self->spelt_hosts[id] == NO_ID))
            return false;
    }
    *host = self->spelt_hosts[id];
    return true;
}

static bool add_visit(visits *self, slice handset, uint32_t host) {
    size_t known = self->handsets.count;
    uint32_t id = RESERVE(self->itineraries, self->itinerary_capacity, known + 1)
                      ? dictionary_add(&self->handsets, handset)
                      : NO_ID;
    if (id == NO_ID)
        return false;
    itinerary *own = &self->itineraries[id];
    if (id == known)
        *own = (itinerary){0};
    size_t low = 0;
    for (size_t high = own->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (own->visits[middle].host < host)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == own->count || own->visits[low].host != host) {
        size_t before = own->capacity;
        if (!RESERVE(own->visits, own->capacity, own->count + 1))
            return false;
        self->visit_bytes += (own->capacity - before) * sizeof(visit);
        memmove(own->visits + low + 1, own->visits + low, (own->count++ - low) * sizeof(visit));
        own->visits[low] = (visit){host, 0};
    }
    own->visits[low].count += own->visits[low].count < UINT32_MAX;
    return true;
}

static bool add_row(visits *self, const record *row, slice cell) {
    uint32_t host = NO_ID;
    if (row->id.size < HANDSET_DIGITS) {
        self->without_serial++;
        return true;
    }
    if (!find_host(self, host_in(cell), &host))
        return false;
    self->without_host += host == NO_ID;
    return host == NO_ID || add_visit(self, (slice){row->id.digits, HANDSET_DIGITS}, host);
}

static bool take(void *context, const scan_step *step, tacit_error **error) {
    visits *self = context;
    bool ok = true;
    pthread_mutex_lock(&self->lock);
    for (const record *row = step->records->items; ok && row < step->records->items + step->records->count;
         row++)
        ok = add_row(self, row, rows_cells(step->batch, row->row)[0]);
    size_t bytes = self->visit_bytes + self->itinerary_capacity * sizeof(itinerary) +
                   dictionary_bytes(&self->handsets) + dictionary_bytes(&self->hosts) +
                   dictionary_bytes(&self->spellings);
    pthread_mutex_unlock(&self->lock);
    if (!ok)
        return fail_memory(error);
    return (double)bytes <= option_number(self->options, "memory") / 2 ||
           fail(error,
                "the handsets and their hosts don't fit in memory; raise --memory, or give a shorter log");
}

static bool choose(void *context, const layout *shape, const sample *first_rows G_GNUC_UNUSED, GArray *extra,
                   void *job_section G_GNUC_UNUSED, tacit_error **error) {
    int column;
    if (!layout_resolve(shape, "hosts", option_text(((visits *)context)->options, "hosts"), &column, error))
        return false;
    g_array_append_val(extra, column);
    return true;
}

bool visits_read(visits *self, inputs *all, tacit_error **error) {
    self->options = all->options;
    pthread_mutex_init(&self->lock, NULL);
    bool ok = scan_all(all, &(scan_job){.context = self, .choose = choose, .take = take}, error);
    pthread_mutex_destroy(&self->lock);
    return ok;
}

void visits_free(visits *self) {
    for (size_t id = 0; id < self->handsets.count; id++)
        free(self->itineraries[id].visits);
    free(self->itineraries);
    free(self->spelt_hosts);
    dictionary_free(&self->handsets);
    dictionary_free(&self->hosts);
    dictionary_free(&self->spellings);
    buffer_free(&self->name);
}
