#include "lookup/listed_brands.h"

#include "base/error.h"
#include "lookup/makers.h"
#include "recognize/learned/names.h"
#include "store/catalogs.h"

/* Empty for a name that many makers use. */
static slice key_of_model(listed_brands *self, slice model) {
    self->scratch.size = 0;
    buffer_add_char(&self->scratch, ' ');
    name_bare_key(model, SLICE(""), &self->scratch);
    slice key = buffer_text(&self->scratch);
    return self->scratch.failed || key_is_common(slice_from(key, 1)) ? SLICE("") : key;
}

static bool note_row(void *context, const catalog_row *row, tacit_error **error) {
    listed_brands *self = context;
    slice key = row->tac.size ? row->tac : key_of_model(self, row->model), name = brand_of_maker(row->brand);
    if (!key.size || !name.size)
        return true;
    size_t count = self->keys.count;
    uint32_t id = dictionary_add(&self->keys, key), brand = dictionary_add(&self->brands, name);
    if (id == NO_ID || brand == NO_ID || !RESERVE(self->by_key, self->capacity, self->keys.count))
        return fail_memory(error);
    if (id == count)
        self->by_key[id] = brand;
    else if (self->by_key[id] != NO_ID &&
             compare_makers(self->brands.texts[self->by_key[id]], name) != MAKERS_AGREE)
        self->by_key[id] = NO_ID;
    return true;
}

static bool read_catalog(void *context, const catalog *each, tacit_error **error) {
    return catalogs_each_row(((listed_brands *)context)->store, each, true, note_row, context, error);
}

const char *listed_brand(void *brands, slice key, slice model) {
    listed_brands *self = brands;
    if (!self->is_read)
        catalogs_each(self->store, read_catalog, self, &self->error);
    self->is_read = true;
    uint32_t id = dictionary_find(&self->keys, key);
    if (id == NO_ID)
        id = dictionary_find(&self->keys, key_of_model(self, model));
    return self->error || id == NO_ID || self->by_key[id] == NO_ID
               ? NULL
               : self->brands.texts[self->by_key[id]].data;
}

bool listed_brands_finish(listed_brands *self, tacit_error **error) {
    bool ok = !self->error;
    error_move(error, self->error);
    dictionary_free(&self->keys);
    dictionary_free(&self->brands);
    free(self->by_key);
    buffer_free(&self->scratch);
    return ok;
}
