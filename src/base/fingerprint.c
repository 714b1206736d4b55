#include "base/fingerprint.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

enum { FILE_END_BYTES = 1 << 20, SCRATCH_BYTES = 16 << 10, NAME_SEED = 1 };

/* The first mark is in the high bits and the size in the others, so that those of one mark lie together. */
typedef uint64_t start_entry;
enum { SIZE_BITS = 48 };

typedef struct noted_start {
    uint64_t size;
    digest start;
} noted_start;

struct fingerprinter {
    XXH3_state_t *state; /* NULL when it takes no text */
    fingerprint result;
    uint64_t next_mark;
    char opening[FIRST_MARK];
    char line_ending; /* the first byte of the first; 0 until then */

    const known_starts *starts;
    const start_entry *next_start, *starts_end;
    GArray *noted;
    fingerprinter *with_returns;
};

static digest canonical(XXH128_hash_t hash) {
    XXH128_canonical_t bytes;
    XXH128_canonicalFromHash(&bytes, hash);
    digest made;
    memcpy(made.bytes, bytes.digest, DIGEST_BYTES);
    return made;
}

digest digest_of(slice bytes) {
    return canonical(XXH3_128bits(bytes.data, bytes.size));
}

size_t fingerprint_common_marks(const fingerprint *left, const fingerprint *right) {
    size_t bytes = 0;
    while (bytes < MIN(left->mark_bytes, right->mark_bytes) && left->marks[bytes] == right->marks[bytes])
        bytes++;
    return bytes / MARK_BYTES;
}

static start_entry entry_of(const unsigned char mark[MARK_BYTES], uint64_t size) {
    return (uint64_t)(mark[0] << 8 | mark[1]) << SIZE_BITS | size;
}

static uint64_t entry_size(start_entry entry) {
    return entry & (((uint64_t)1 << SIZE_BITS) - 1);
}

void known_starts_add(known_starts *self, const unsigned char first_mark[MARK_BYTES], uint64_t size) {
    if (!self->entries)
        self->entries = g_array_new(FALSE, FALSE, sizeof(start_entry));
    start_entry entry = entry_of(first_mark, entry_size(size));
    if (entry_size(size) >= FIRST_MARK)
        g_array_append_val(self->entries, entry);
}

static int ascending(const void *left, const void *right) {
    uint64_t one = *(const uint64_t *)left, other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

void known_starts_sort(known_starts *self) {
    if (self->entries)
        g_array_sort(self->entries, ascending);
}

void known_starts_free(known_starts *self) {
    g_clear_pointer(&self->entries, g_array_unref);
}

fingerprinter *fingerprinter_of(const fingerprint *stored) {
    fingerprinter *self = g_new0(fingerprinter, 1);
    self->result = *stored;
    return self;
}

fingerprinter *fingerprinter_of_name(slice name) {
    return fingerprinter_of(
        &(fingerprint){.whole = canonical(XXH3_128bits_withSeed(name.data, name.size, NAME_SEED))});
}

fingerprinter *fingerprinter_of_sample(slice sample, uint64_t size) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(sample.data, sample.size, size + NAME_SEED + 1);
    return fingerprinter_of(&(fingerprint){.whole = canonical(hash)});
}

fingerprinter *fingerprinter_of_file(const char *path) {
    struct stat status;
    int file = stat(path, &status) || !S_ISREG(status.st_mode) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    size_t size = (size_t)MIN(status.st_size, FILE_END_BYTES);
    g_autofree char *ends = g_malloc(2 * size + 1);
    bool ok = pread(file, ends, size, 0) == (ssize_t)size &&
              pread(file, ends + size, size, status.st_size - (off_t)size) == (ssize_t)size;
    close(file);
    return ok ? fingerprinter_of_sample((slice){ends, 2 * size}, (uint64_t)status.st_size) : NULL;
}

fingerprinter *fingerprinter_new(const known_starts *starts) {
    fingerprinter *self = g_new0(fingerprinter, 1);
    self->state = XXH3_createState();
    self->next_mark = FIRST_MARK;
    self->starts = starts;
    XXH3_128bits_reset(self->state);
    return self;
}

static fingerprinter *copy_of(const fingerprinter *self) {
    fingerprinter *copy = g_memdup2(self, sizeof *self);
    copy->state = XXH3_createState();
    XXH3_copyState(copy->state, self->state);
    copy->noted = self->noted ? g_array_copy(self->noted) : NULL;
    return copy;
}

static void find_starts(fingerprinter *self) {
    const GArray *entries = self->starts ? self->starts->entries : NULL;
    if (!entries || !entries->len)
        return;
    const start_entry least = entry_of(self->result.marks, 0), *low = (const void *)entries->data,
                      *end = low + entries->len;
    for (const start_entry *high = end; low < high;) {
        const start_entry *middle = low + (high - low) / 2;
        if (*middle < least)
            low = middle + 1;
        else
            high = middle;
    }
    self->next_start = self->starts_end = low;
    while (self->starts_end < end && *self->starts_end >> SIZE_BITS == least >> SIZE_BITS)
        self->starts_end++;
}

static uint64_t next_start_size(const fingerprinter *self) {
    return self->next_start == self->starts_end ? UINT64_MAX : entry_size(*self->next_start);
}

static void note_start(fingerprinter *self) {
    noted_start reached = {self->result.size, canonical(XXH3_128bits_digest(self->state))};
    if (!self->noted)
        self->noted = g_array_new(FALSE, FALSE, sizeof reached);
    g_array_append_val(self->noted, reached);
    while (next_start_size(self) == reached.size)
        self->next_start++;
}

static void add_mark(fingerprinter *self) {
    digest start = canonical(XXH3_128bits_digest(self->state));
    memcpy(self->result.marks + self->result.mark_bytes, start.bytes, MARK_BYTES);
    self->result.mark_bytes += MARK_BYTES;
    if (self->next_mark == FIRST_MARK)
        find_starts(self);
    self->next_mark += MAX(FIRST_MARK, self->next_mark / 16);
}

static void add_bytes(fingerprinter *self, slice text) {
    fingerprint *result = &self->result;
    if (text.size)
        result->is_cut = slice_end(text)[-1] != '\n';
    while (text.size) {
        size_t step = (size_t)MIN(text.size, MIN(self->next_mark, next_start_size(self)) - result->size);
        if (result->size < FIRST_MARK)
            memcpy(self->opening + result->size, text.data, step);
        XXH3_128bits_update(self->state, text.data, step);
        text = slice_from(text, step);
        result->size += step;
        if (result->size == self->next_mark)
            add_mark(self);
        if (result->size == next_start_size(self))
            note_start(self);
    }
}

/* Hashing line by line would be several times slower. */
static void add_without_returns(fingerprinter *self, slice text) {
    char kept[SCRATCH_BYTES];
    size_t size = 0;
    while (text.size) {
        slice run = slice_take(&text, '\r');
        memcpy(kept + size, run.data, run.size);
        size += run.size;
    }
    add_bytes(self, (slice){kept, size});
}

void fingerprinter_add(fingerprinter *self, slice text) {
    for (size_t index = 0; !self->line_ending && index < text.size; index++)
        if (text.data[index] == '\r' || text.data[index] == '\n')
            self->line_ending = text.data[index];
    if (self->line_ending != '\r') {
        add_bytes(self, text);
        return;
    }
    if (!self->with_returns && self->starts && self->starts->with_returns)
        self->with_returns = copy_of(self);
    if (self->with_returns)
        add_bytes(self->with_returns, text);
    for (size_t done = 0; done < text.size; done += SCRATCH_BYTES)
        add_without_returns(self, (slice){text.data + done, MIN(text.size - done, SCRATCH_BYTES)});
}

const fingerprint *fingerprinter_result(fingerprinter *self) {
    if (self->state)
        self->result.whole = canonical(XXH3_128bits_digest(self->state));
    return &self->result;
}

fingerprinter *fingerprinter_with_returns(const fingerprinter *self) {
    return self->with_returns;
}

slice fingerprinter_opening(const fingerprinter *self) {
    return (slice){self->opening, self->state ? (size_t)MIN(self->result.size, FIRST_MARK) : 0};
}

void fingerprinter_free(fingerprinter *self) {
    while (self) {
        g_autofree fingerprinter *freed = self;
        self = freed->with_returns;
        XXH3_freeState(freed->state);
        g_clear_pointer(&freed->noted, g_array_unref);
    }
}

start_match fingerprinter_starts_with(const fingerprinter *self, const fingerprint *shorter) {
    if (!shorter->size || shorter->size >= self->result.size)
        return STARTS_OTHERWISE;
    slice opening = fingerprinter_opening(self);
    guint place;
    digest start;
    if (shorter->size <= opening.size)
        start = digest_of((slice){opening.data, (size_t)shorter->size});
    else if (self->noted && g_array_binary_search(self->noted, &shorter->size, ascending, &place))
        start = g_array_index(self->noted, noted_start, place).start;
    else
        return shorter->mark_bytes &&
                       fingerprint_common_marks(&self->result, shorter) == shorter->mark_bytes / MARK_BYTES
                   ? STARTS_ALIKE
                   : STARTS_OTHERWISE;
    return digest_equal(&start, &shorter->whole) ? STARTS_SURELY : STARTS_OTHERWISE;
}
