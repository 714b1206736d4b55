#include "base/numbering.h"

#include "base/memory.h"

#include <sodium.h>

bool numbering_reserve(numbering *self, size_t more) {
    size_t slot_count = self->slot_count ? self->slot_count : 16;
    while (self->count + more > slot_count / 2)
        slot_count *= 2;
    if (slot_count == self->slot_count)
        return true;
    numbering grown = {NULL, slot_count, 0, self->multiplier};
    if (self->count + more >= INT32_MAX || !(grown.slots = slots_new(slot_count, sizeof *grown.slots)))
        return false;
    if (!self->slots) {
        randombytes_buf(&grown.multiplier, sizeof grown.multiplier);
        grown.multiplier |= 1;
    }
    for (size_t index = 0; self->slots && index < self->slot_count; index++) {
        numbering_slot each = self->slots[index];
        if (!each.id_plus_one)
            continue;
        grown.count = each.id_plus_one - 1;
        numbering_add(&grown, numbering_home(&grown, each.key), each.key);
    }
    grown.count = self->count;
    free(self->slots);
    *self = grown;
    return true;
}

void numbering_free(numbering *self) {
    free(self->slots);
    *self = (numbering){0};
}
