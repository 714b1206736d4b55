#include "lookup/devices.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/layout.h"
#include "jobs/learn/conclude.h"
#include "recognize/answers.h"

#include <sodium.h>

tacit_devices *devices_new(void) {
    tacit_devices *self = g_new0(tacit_devices, 1);
    self->names = g_ptr_array_new_with_free_func(g_free);
    for (slice rest = SLICE(ANSWER_COLUMNS); rest.size;) {
        slice name = slice_take(&rest, ' ');
        name = slice_from(name, name.data[0] == '#');
        g_ptr_array_add(self->names, g_strndup(name.data, name.size));
    }
    return self;
}

static bool add_row(tacit_devices *self, const char *key, const char *status) {
    size_t width = self->names->len;
    if (!RESERVE(self->cells, self->cell_capacity, (self->rows + 1) * width))
        return false;
    const char **cells = devices_row(self, self->rows++);
    for (size_t column = 0; column < width; column++)
        cells[column] = *status && (column == CELL_HANDSETS || column == CELL_RECORDS) ? "0" : "";
    cells[CELL_TAC] = key;
    cells[CELL_STATUS] = status;
    return true;
}

bool devices_add_placeholders(tacit_devices *self) {
    return add_row(self, "", "") && add_row(self, "", answer_status_name(STATUS_UNKNOWN)) &&
           add_row(self, "", answer_status_name(STATUS_BOGUS));
}

uint32_t devices_add(tacit_devices *self, slice key) {
    size_t row = devices_find(self, key);
    if (row >= FIRST_DEVICE_ROW)
        return (uint32_t)row;
    uint32_t id = dictionary_add(&self->keys, key);
    bool added = id != NO_ID && add_row(self, self->keys.texts[id].data, devices_row(self, row)[CELL_STATUS]);
    return added ? id + FIRST_DEVICE_ROW : NO_ID;
}

bool devices_set(tacit_devices *self, size_t row, size_t column, slice text) {
    bool is_valid = !text.size || g_utf8_validate_len(text.data, text.size, NULL);
    g_autofree char *repaired = is_valid ? NULL : g_utf8_make_valid(text.data, (gssize)text.size);
    uint32_t id = dictionary_add(&self->texts, repaired ? slice_of(repaired) : text);
    if (id != NO_ID)
        devices_row(self, row)[column] = self->texts.texts[id].data;
    return id != NO_ID;
}

/* Four bits a digit. */
static uint32_t pack_tac(slice tac) {
    uint32_t halves[2];
    memcpy(halves, tac.data, sizeof halves);
    return (halves[0] & 0x0F0F0F0F) | (halves[1] & 0x0F0F0F0F) << 4;
}

static tac_slot *probe(const tacit_devices *self, uint32_t tac) {
    uint64_t mixed = tac * self->multiplier;
    for (size_t place = (mixed ^ mixed >> 32) * self->multiplier >> (64 - self->slot_bits);; place++) {
        tac_slot *slot = &self->slots[place & (((size_t)1 << self->slot_bits) - 1)];
        if (slot->tac == tac || !slot->row)
            return slot;
    }
}

bool devices_index(tacit_devices *self) {
    randombytes_buf(&self->multiplier, sizeof self->multiplier);
    self->multiplier |= 1;
    self->slot_bits = g_bit_storage(3 * self->rows);
    if (!(self->slots = calloc((size_t)1 << self->slot_bits, sizeof *self->slots)))
        return false;
    for (uint32_t id = 0; self->keys_are_tacs && id < self->keys.count; id++) {
        slice key = self->keys.texts[id];
        if (key.size == TAC_DIGITS)
            *probe(self, pack_tac(key)) = (tac_slot){pack_tac(key), id + FIRST_DEVICE_ROW};
    }
    return true;
}

size_t devices_find_parsed(const tacit_devices *self, slice key) {
    if (!self->keys_are_tacs)
        return devices_find(self, key);
    size_t row = probe(self, pack_tac(key))->row;
    return row ? row : tac_is_bogus(key) ? ROW_BOGUS : ROW_UNKNOWN;
}

int devices_column(const tacit_devices *self, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1), *wanted = column_name_fold(valid);
    for (guint column = 0; column < self->names->len; column++) {
        g_autofree char *folded = column_name_fold(self->names->pdata[column]);
        if (!strcmp(folded, wanted))
            return (int)column;
    }
    return NO_COLUMN;
}

bool devices_resolve(const tacit_devices *self, const char *flag, const char *name, int *column,
                     tacit_error **error) {
    if ((*column = devices_column(self, name)) != NO_COLUMN)
        return true;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint each = 0; each < self->names->len; each++)
        g_string_append_printf(list, "%s%s", each ? ", " : "", (char *)self->names->pdata[each]);
    return fail_misuse(error,
                       "--%s %s: the repository has no such column, only %s; `tacit catalog` adds more", flag,
                       name, list->str);
}

bool devices_check_key(const tacit_devices *self, const tacit_options *options, tacit_error **error) {
    return self->keys_are_tacs != option_given(options, "key") ||
           fail_misuse(error, self->keys_are_tacs
                                  ? "this repository holds TACs, so leave out --key"
                                  : "this repository was learned with --key, so name that column with --key");
}

void tacit_devices_free(tacit_devices *devices) {
    if (!devices)
        return;
    g_ptr_array_unref(devices->names);
    dictionary_free(&devices->keys);
    dictionary_free(&devices->texts);
    free((void *)devices->cells);
    free(devices->slots);
    g_free(devices);
}
