/* Splits an agent into words. Spaces, _ and - join words; any other punctuation ends a field. */
#pragma once

#include "recognize/learned/agent/vocabulary.h"
#include "recognize/learned/names.h"

/* The rest of a longer agent is ignored. */
enum { MOST_WORDS = 160, MOST_AGENT_BYTES = 1536 };

typedef enum { JOINT_TIGHT, JOINT_SPACE, JOINT_FIELD } word_joint;

typedef struct word {
    uint16_t begin, end;         /* in the text */
    uint16_t key_begin, key_end; /* in the keys */
    uint32_t shape;              /* a hash of its key or, for words that vary, of its kind */
    uint32_t hash;               /* of its key, if that has a letter */
    uint32_t gap;                /* a hash of the punctuation before it */
    uint8_t joint;               /* with the word before */
    char mark;                   /* the first punctuation before it, or 0 */
    meaning meaning;
    bool has_letter, has_digit, in_brackets;
    bool may_start_brand;
} word;

typedef struct word_list {
    slice text;
    platform platform;
    size_t count;
    word words[MOST_WORDS + 1]; /* an empty word follows the last */
    char keys[KEY_GROWTH * MOST_AGENT_BYTES + KEY_PADDING];
} word_list;

/* Words from `first` up to `end`. */
typedef struct span {
    size_t first, end;
} span;

void words_split(word_list *self, slice text, const vocabulary *known);

/* The half of an Apple identifier before its comma: iPhone14. */
bool is_apple_product(slice text);

/* The key and the text of the words from `first` up to `end`. */
static inline slice words_key(const word_list *self, size_t first, size_t end) {
    return slice_between(self->keys + self->words[first].key_begin,
                         self->keys + self->words[end - 1].key_end);
}

static inline slice words_text(const word_list *self, size_t first, size_t end) {
    return slice_between(self->text.data + self->words[first].begin,
                         self->text.data + self->words[end - 1].end);
}

static inline bool word_is(const word_list *self, size_t index, const char *key) {
    return index < self->count && slice_equal(words_key(self, index, index + 1), slice_of(key));
}

static inline bool span_has_digit(const word_list *self, span words) {
    bool found = false;
    for (size_t index = words.first; index < words.end; index++)
        found |= self->words[index].has_digit;
    return found;
}

/* Where the words end that are joined to `first` more closely than by `joint`. */
static inline size_t words_run_end(const word_list *self, size_t first, word_joint joint) {
    size_t end = first + 1;
    while (self->words[end].joint < joint)
        end++;
    return end;
}
