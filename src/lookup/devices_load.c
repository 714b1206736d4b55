#include "base/error.h"
#include "lookup/attach.h"
#include "store/conclusions.h"

#include <inttypes.h>
#include <math.h>

/* For more TACs than this, reading them all is quicker than asking for each. */
enum { FEW_KEYS = 1000 };

static const char *write_real(char text[G_ASCII_DTOSTR_BUF_SIZE], const char *format, double number) {
    return isfinite(number) ? g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, format, number) : NULL;
}

static bool add_answer(void *context, const stored_answer *stored, tacit_error **error) {
    tacit_devices *self = context;
    char confidence[G_ASCII_DTOSTR_BUF_SIZE], jaccard[G_ASCII_DTOSTR_BUF_SIZE], handsets[24], records[24];
    g_snprintf(handsets, sizeof handsets, "%" PRIu64, stored->handsets);
    g_snprintf(records, sizeof records, "%" PRIu64, stored->records);
    const answer *found = &stored->found;
    const char *cells[ANSWER_CELLS] = {NULL,
                                       found->model,
                                       found->brand,
                                       found->family,
                                       answer_status_name(found->status),
                                       write_real(confidence, "%.3f", found->confidence),
                                       write_real(jaccard, "%.8f", found->jaccard),
                                       handsets,
                                       records};
    uint32_t row = devices_add(self, stored->key);
    bool ok = row != NO_ID && devices_set(self, row, CELL_TAC, stored->key);
    for (size_t column = CELL_MODEL; ok && column < ANSWER_CELLS; column++)
        ok = !cells[column] || devices_set(self, row, column, slice_of(cells[column]));
    return ok || fail_memory(error);
}

static bool add_answers(tacit_devices *self, repository *store, const dictionary *wanted,
                        tacit_error **error) {
    bool one_by_one = wanted && wanted->count <= FEW_KEYS;
    if (!one_by_one && !conclusions_read(store, SLICE(""), add_answer, self, error))
        return false;
    for (size_t index = 0; wanted && index < wanted->count; index++)
        if ((one_by_one && !conclusions_read(store, wanted->texts[index], add_answer, self, error)) ||
            (devices_add(self, wanted->texts[index]) == NO_ID && !fail_memory(error)))
            return false;
    return true;
}

tacit_devices *devices_load(repository *store, const dictionary *wanted, bool with_unseen,
                            tacit_error **error) {
    tacit_devices *self = devices_new();
    if (!repository_keys_are_tacs(store, &self->keys_are_tacs, error) ||
        !catalog_add_columns(self, store, error) || !(devices_add_placeholders(self) || fail_memory(error)) ||
        !add_answers(self, store, wanted, error) || !catalog_attach(self, store, with_unseen, error) ||
        !(devices_index(self) || fail_memory(error)))
        tacit_devices_free(g_steal_pointer(&self));
    return self;
}
