/* An encoding is a run of entries, each a byte that says what it is and then its fields. A number takes seven
 * bits a byte, low bits first, and bytes follow their count.
 *
 *     DEVICE             key, first seen, last seen, handsets
 *     KEY                key: a device that was given before goes on
 *     SIGHTING + kind    number of the text, records, handsets: of the last device or key
 *     FIRST + kind       the text, records, handsets: likewise, and the text takes its kind's next number
 *     FORGET             the numbers start again, so that a decoder need not hold every text
 *
 * Repositories store this: a change is a new version of theirs. */
#include "recognize/evidence_codec.h"

#include "base/error.h"
#include "recognize/evidence_table.h"

enum { ENTRY_SIGHTING = 0, ENTRY_FIRST = 16, ENTRY_DEVICE = 32, ENTRY_KEY, ENTRY_FORGET };
enum { CHUNK_BYTES = 1 << 20, NUMBERED_BYTES = 8 << 20, BYTES_A_TEXT = 40, LONGEST_NUMBER = 10 };

typedef struct encoder {
    tacit_writer *write;
    void *context;
    buffer chunk, codes;
    size_t devices_done, numbered_bytes;
    uint32_t *numbers[EVIDENCE_KINDS]; /* by the page's ids; NO_ID until the text is written */
    uint32_t next_numbers[EVIDENCE_KINDS];
} encoder;

static void add_number(buffer *out, uint64_t number) {
    char *at = buffer_room(out, LONGEST_NUMBER);
    if (!at)
        return;
    for (; number > 0x7F; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    out->size = (size_t)(at - out->data);
}

static void add_bytes(buffer *out, slice bytes) {
    add_number(out, bytes.size);
    buffer_add(out, bytes);
}

static void add_handsets(encoder *self, const handset_set *handsets) {
    self->codes.size = 0;
    handset_set_encode(handsets, &self->codes);
    add_bytes(&self->chunk, buffer_text(&self->codes));
}

static bool write_chunk(encoder *self, size_t least, tacit_error **error) {
    if (self->chunk.failed || self->codes.failed)
        return fail_memory(error);
    size_t size = self->chunk.size;
    if (size < least)
        return true;
    self->chunk.size = 0;
    return self->write(self->context, self->chunk.data, size, error);
}

static void forget_numbers(encoder *self, const evidence_page *page) {
    buffer_add_char(&self->chunk, ENTRY_FORGET);
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
        memset(self->numbers[kind], 0xFF, page->kinds[kind].text_count * sizeof(uint32_t));
        self->next_numbers[kind] = 0;
    }
    self->numbered_bytes = 0;
}

static void add_sighting(encoder *self, const evidence_page *page, evidence_kind kind, const sighting *row) {
    if (self->numbered_bytes > NUMBERED_BYTES)
        forget_numbers(self, page);
    uint32_t *number = &self->numbers[kind][row->text];
    buffer_add_char(&self->chunk, (char)((*number == NO_ID ? ENTRY_FIRST : ENTRY_SIGHTING) + kind));
    if (*number == NO_ID) {
        slice text = page->kinds[kind].texts[row->text];
        add_bytes(&self->chunk, text);
        *number = self->next_numbers[kind]++;
        self->numbered_bytes += text.size + BYTES_A_TEXT;
    } else {
        add_number(&self->chunk, *number);
    }
    add_number(&self->chunk, row->records);
    add_handsets(self, &row->shown_by);
}

static bool encode_device(encoder *self, const evidence_page *page, size_t index, tacit_error **error) {
    const device *each = &page->devices[index];
    bool is_new = page->first_device + index == self->devices_done;
    buffer_add_char(&self->chunk, is_new ? ENTRY_DEVICE : ENTRY_KEY);
    add_bytes(&self->chunk, each->key);
    if (is_new) {
        add_number(&self->chunk, (uint64_t)each->first_seen ^ (uint64_t)NO_TIME);
        add_number(&self->chunk, (uint64_t)each->last_seen - (uint64_t)each->first_seen);
        add_handsets(self, &each->handsets);
        self->devices_done++;
    }
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
        sighting_list list = page_sightings(page, index, kind);
        for (size_t row = 0; row < list.count; row++) {
            add_sighting(self, page, kind, list.items[row]);
            if (!write_chunk(self, CHUNK_BYTES, error))
                return false;
        }
    }
    return write_chunk(self, CHUNK_BYTES, error);
}

static bool encode_page(void *context, const evidence_page *page, tacit_error **error) {
    encoder *self = context;
    bool ok = true;
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        ok = (self->numbers[kind] = malloc((page->kinds[kind].text_count + 1) * sizeof(uint32_t))) && ok;
    if (ok || fail_memory(error))
        forget_numbers(self, page);
    for (size_t index = 0; ok && index < page->device_count; index++)
        ok = encode_device(self, page, index, error);
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        free(self->numbers[kind]);
    return ok;
}

bool evidence_encode(evidence *self, tacit_writer *write, void *context, tacit_error **error) {
    encoder state = {.write = write, .context = context};
    bool ok = evidence_read_unordered(self, encode_page, &state, error) && write_chunk(&state, 1, error);
    buffer_free(&state.chunk);
    buffer_free(&state.codes);
    return ok;
}

typedef struct numbered_texts {
    uint32_t *ids; /* in the evidence; NO_ID for a text that is only in `copies` */
    size_t count, capacity;
    slice *copies;
    size_t copy_capacity;
} numbered_texts;

struct evidence_decoder {
    evidence *into;
    slice only_key;
    uint32_t device_id; /* NO_ID for one that is skipped */
    bool has_device;
    numbered_texts texts[EVIDENCE_KINDS];
    arena copies;
};

evidence_decoder *evidence_decoder_new(evidence *into, slice only_key) {
    evidence_decoder *self = g_new(evidence_decoder, 1);
    *self = (evidence_decoder){.into = into, .only_key = only_key};
    return self;
}

static bool fail_damaged(tacit_error **error) {
    return fail_as(error, TACIT_ERROR_DAMAGED, "the stored evidence is damaged");
}

static bool take_number(slice *rest, uint64_t *number) {
    *number = 0;
    for (size_t at = 0; at < MIN(rest->size, LONGEST_NUMBER); at++) {
        *number |= (uint64_t)(rest->data[at] & 0x7F) << 7 * at;
        if (!(rest->data[at] & 0x80)) {
            *rest = slice_from(*rest, at + 1);
            return true;
        }
    }
    return false;
}

static bool take_bytes(slice *rest, slice *bytes) {
    uint64_t size;
    if (!take_number(rest, &size) || size > rest->size)
        return false;
    *bytes = (slice){rest->data, size};
    *rest = slice_from(*rest, size);
    return true;
}

static bool decode_device(evidence_decoder *self, bool is_new, slice *rest, tacit_error **error) {
    device added = {0};
    uint64_t first = 0, span = 0;
    slice codes = SLICE("");
    if (!take_bytes(rest, &added.key) || !added.key.size || added.key.size > LONGEST_KEY ||
        (is_new && !(take_number(rest, &first) && take_number(rest, &span) && take_bytes(rest, &codes))))
        return fail_damaged(error);
    self->has_device = true;
    self->device_id = NO_ID;
    if (self->only_key.size && !slice_equal(added.key, self->only_key))
        return true;
    added.first_seen = (int64_t)(first ^ (uint64_t)NO_TIME);
    added.last_seen = (int64_t)((uint64_t)added.first_seen + span);
    bool ok = (handset_set_decode(&added.handsets, codes) || fail_damaged(error)) &&
              evidence_add_device(self->into, &added, error);
    handset_set_free(&added.handsets);
    self->device_id = dictionary_find(&self->into->keys, added.key);
    return ok;
}

/* A text goes into the evidence only when a device that is wanted has it. */
static bool number_text(evidence_decoder *self, numbered_texts *texts, slice text) {
    size_t number = texts->count;
    if (!RESERVE(texts->ids, texts->capacity, number + 1))
        return false;
    texts->ids[number] = NO_ID;
    if (self->device_id == NO_ID) {
        if (!RESERVE(texts->copies, texts->copy_capacity, number + 1) ||
            !(text.data = arena_copy(&self->copies, text)))
            return false;
        texts->copies[number] = text;
    }
    texts->count++;
    return true;
}

static bool decode_sighting(evidence_decoder *self, evidence_kind kind, bool is_first, slice *rest,
                            tacit_error **error) {
    numbered_texts *texts = &self->texts[kind];
    sighting added = {.device = self->device_id};
    uint64_t number = texts->count;
    slice text = {0}, codes;
    if (!self->has_device ||
        !(is_first ? take_bytes(rest, &text) : take_number(rest, &number) && number < texts->count) ||
        !take_number(rest, &added.records) || !added.records || added.records >> 62 ||
        !take_bytes(rest, &codes))
        return fail_damaged(error);
    if (is_first && !number_text(self, texts, text))
        return fail_memory(error);
    if (self->device_id == NO_ID)
        return true;
    if (texts->ids[number] == NO_ID) {
        text = is_first ? text : texts->copies[number];
        if (!is_plain_text(text))
            return fail_damaged(error);
        texts->ids[number] = dictionary_add(&self->into->tables[kind].texts, text);
    }
    added.text = texts->ids[number];
    bool ok =
        (handset_set_decode(&added.shown_by, codes) || fail_damaged(error)) &&
        ((added.text != NO_ID && evidence_add_numbered(self->into, kind, &added)) || fail_memory(error));
    handset_set_free(&added.shown_by);
    return ok;
}

static bool forget_texts(evidence_decoder *self, tacit_error **error) {
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        self->texts[kind].count = 0;
    arena_clear(&self->copies);
    return !evidence_is_full(self->into) || evidence_spill(self->into, false, error);
}

bool evidence_decode(evidence_decoder *self, slice chunk, tacit_error **error) {
    bool ok = !evidence_is_full(self->into) || evidence_spill(self->into, true, error);
    while (ok && chunk.size) {
        unsigned entry = (unsigned char)chunk.data[0], kind = entry % ENTRY_FIRST;
        chunk = slice_from(chunk, 1);
        if (entry < ENTRY_DEVICE && kind < EVIDENCE_KINDS)
            ok = decode_sighting(self, kind, entry >= ENTRY_FIRST, &chunk, error);
        else if (entry == ENTRY_DEVICE || entry == ENTRY_KEY)
            ok = decode_device(self, entry == ENTRY_DEVICE, &chunk, error);
        else
            ok = entry == ENTRY_FORGET ? forget_texts(self, error) : fail_damaged(error);
    }
    return ok;
}

void evidence_decoder_free(evidence_decoder *self) {
    if (!self)
        return;
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
        free(self->texts[kind].ids);
        free(self->texts[kind].copies);
    }
    arena_free(&self->copies);
    g_free(self);
}
