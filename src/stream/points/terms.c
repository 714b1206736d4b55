#include "stream/points/terms.h"

#include "model/scrub.h"

enum { LONGEST_TERM = 64 };

/* Function words, the pieces that an apostrophe leaves, and the mark of a forwarded post. */
const char english_stop_words[] =
    "a about above after again against all also am an and another any are aren as at be because been before "
    "being below between both but by can cannot could couldn d did didn do does doesn doing don down during "
    "each either else ever every few for from further had hadn has hasn have haven having he her here hers "
    "herself him himself his how however i if in into is isn it its itself just ll m many may me might mine "
    "more most much must my myself neither no nor not now of off on once only onto or other others our ours "
    "ourselves out over own per re rt s same shall she should shouldn since so some still such t than that "
    "the "
    "their theirs them themselves then there these they this those though through to too under until up upon "
    "ve very via was wasn we were weren what when where whether which while who whom whose why will with "
    "within "
    "without would wouldn yet you your yours yourself yourselves";

typedef struct splitting {
    const dictionary *stop_words;
    buffer *out;
} splitting;

static void add_term(const splitting *self, slice term) {
    if (!term.size || term.size > LONGEST_TERM ||
        (self->stop_words && dictionary_find(self->stop_words, term) != NO_ID))
        return;
    buffer_add(self->out, term);
    buffer_add_char(self->out, ' ');
}

static bool is_unspaced(gunichar character) {
    GUnicodeScript script = g_unichar_get_script(character);
    return script == G_UNICODE_SCRIPT_HAN || script == G_UNICODE_SCRIPT_HIRAGANA ||
           script == G_UNICODE_SCRIPT_KATAKANA || script == G_UNICODE_SCRIPT_THAI ||
           script == G_UNICODE_SCRIPT_LAO || script == G_UNICODE_SCRIPT_KHMER ||
           script == G_UNICODE_SCRIPT_MYANMAR;
}

typedef enum { GAP, LETTER, UNSPACED, EMOJI } character_class;

enum { JOINER = 0x200D, FIRST_FLAG_LETTER = 0x1F1E6, LAST_FLAG_LETTER = 0x1F1FF };

/* By their blocks, since GLib has no such property: clocks, weather and dingbats, stars, and the pictographs.
 */
static bool is_emoji(gunichar character) {
    return (character >= 0x1F000 && character <= 0x1FAFF) || (character >= 0x2600 && character <= 0x27BF) ||
           (character >= 0x23E9 && character <= 0x23FA) || character == 0x231A || character == 0x231B ||
           (character >= 0x2B05 && character <= 0x2B07) || character == 0x2B50 || character == 0x2B55;
}

/* Goes on with an emoji: a joiner, or a tag, as in the flag of Wales. */
static bool is_sequel(gunichar character) {
    return character == JOINER || (character >= 0xE0020 && character <= 0xE007F);
}

static character_class classify(const char *at, character_class before) {
    if (!(*at & 0x80))
        return g_ascii_isalnum(*at) || *at == '_' ? LETTER : GAP;
    gunichar character = g_utf8_get_char(at);
    if (is_emoji(character) || (before == EMOJI && is_sequel(character)))
        return EMOJI;
    if (g_unichar_ismark(character) || g_unichar_type(character) == G_UNICODE_MODIFIER_LETTER)
        return before;
    return !g_unichar_isalnum(character) ? GAP : is_unspaced(character) ? UNSPACED : LETTER;
}

static void add_pairs(const splitting *self, slice run) {
    const char *first = run.data, *second = g_utf8_next_char(first);
    if (second == slice_end(run))
        add_term(self, run);
    for (; second < slice_end(run); first = second, second = g_utf8_next_char(second))
        add_term(self, slice_between(first, g_utf8_next_char(second)));
}

/* A joined sequence or a flag is one term. Skin tones and the choice of a coloured form make no other term.
 */
static void add_emoji(const splitting *self, slice run) {
    char term[LONGEST_TERM + 8];
    size_t size = 0;
    bool is_open = false;
    for (const char *at = run.data; at < slice_end(run); at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_tone = character >= 0x1F3FB && character <= 0x1F3FF;
        if (is_tone || !(is_emoji(character) || (size && is_sequel(character))))
            continue;
        if (!is_open && !is_sequel(character)) {
            add_term(self, (slice){term, size});
            size = 0;
        }
        is_open =
            character == JOINER || (!size && character >= FIRST_FLAG_LETTER && character <= LAST_FLAG_LETTER);
        size += size <= LONGEST_TERM ? (size_t)g_unichar_to_utf8(character, term + size) : 0;
    }
    add_term(self, (slice){term, size});
}

/* `text` is valid UTF-8, already folded. */
static void add_runs(const splitting *self, slice text) {
    character_class run = GAP;
    for (const char *at = text.data, *start = at, *end = slice_end(text);; at = g_utf8_next_char(at)) {
        character_class next = at < end ? classify(at, run) : GAP;
        /* &amp; is no word. */
        bool entity = next != run && start > text.data && start[-1] == '&' && at < end && *at == ';';
        if (next != run && run != GAP && !entity)
            (run == LETTER ? add_term : run == EMOJI ? add_emoji : add_pairs)(self, slice_between(start, at));
        if (at >= end)
            return;
        start = next == run ? start : at;
        run = next;
    }
}

static void add_chunk(const splitting *self, char *chunk, size_t size) {
    bool ascii = true;
    for (size_t index = 0; index < size; index++) {
        ascii = ascii && !(chunk[index] & 0x80);
        chunk[index] = (char)(chunk[index] >= 'A' && chunk[index] <= 'Z' ? chunk[index] | 32 : chunk[index]);
    }
    if (ascii) {
        add_runs(self, (slice){chunk, size});
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(chunk, (gssize)size);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    add_runs(self, slice_of(folded));
}

static void blank_names(char *text, size_t size) {
    for (char *at = text, *end = text + size; (at = memchr(at, '@', (size_t)(end - at)));)
        for (*at++ = '.'; at < end && (g_ascii_isalnum(*at) || *at == '_');)
            *at++ = '.';
}

/* How much of the chunk comes before a link. */
static size_t before_link(slice chunk) {
    const char *mark = memchr(chunk.data, '/', chunk.size) ? memmem(chunk.data, chunk.size, "://", 3) : NULL;
    while (mark && mark > chunk.data && g_ascii_isalpha(mark[-1]))
        mark--;
    return mark ? (size_t)(mark - chunk.data) : slice_starts_nocase(chunk, SLICE("www.")) ? 0 : chunk.size;
}

static void add_chunks(const splitting *self, buffer *text, bool with_links) {
    bool may_have_links = !with_links && text->size &&
                          (memchr(text->data, '/', text->size) || memchr(text->data, '.', text->size));
    for (size_t start = 0, end; start < text->size; start = end + 1) {
        for (end = start; end < text->size && (unsigned char)text->data[end] > ' ';)
            end++;
        char *chunk = text->data + start;
        add_chunk(self, chunk, may_have_links ? before_link((slice){chunk, end - start}) : end - start);
    }
}

void terms_split(slice text, const dictionary *stop_words, buffer *scratch, buffer *out) {
    scratch->size = 0;
    mask_ids(text, scratch);
    out->failed = out->failed || scratch->failed;
    if (scratch->size)
        blank_names(scratch->data, scratch->size);
    size_t before = out->size;
    add_chunks(&(splitting){stop_words, out}, scratch, false);
    if (out->size == before)
        add_chunks(&(splitting){stop_words, out}, scratch, true);
}

bool terms_collect(slice text, dictionary *into) {
    buffer scratch = {0}, terms = {0};
    terms_split(text, NULL, &scratch, &terms);
    bool ok = !terms.failed;
    for (slice rest = buffer_text(&terms); ok && rest.size;)
        ok = dictionary_add(into, slice_take(&rest, ' ')) != NO_ID;
    buffer_free(&scratch);
    buffer_free(&terms);
    return ok;
}
