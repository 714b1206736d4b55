#include "recognize/keywords.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/parallel.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { AGENTS_A_STEP = 1024, RECENT_WORDS = 16384 };

/* Software and protocol words that agents of every make carry. */
const char built_in_stop_words[] =
    "mozilla applewebkit khtml like gecko safari chrome crios firefox fxios version mobile compatible "
    "linux android adr dalvik build wv u k x11 x86_64 x64 win64 wow64 windows nt phone macintosh intel mac "
    "os x "
    "cpu ios darwin cfnetwork okhttp msie trident iemobile edge opera mini presto opr ucbrowser ucweb u2 u3 "
    "browser release profile configuration java midp-1.0 midp-2.0 midp-2.1 cldc-1.0 cldc-1.1 untrusted "
    "symbian symbianos series40 series60 kaios gzip en en-us en-gb en_us en_gb zh-cn zh_cn";

static char lower_ascii(char byte) {
    return (char)(byte | ((unsigned char)(byte - 'A') < 26) << 5);
}

static void add_lower_case(slice text, buffer *out) {
    /* Lower case is at most half as long again, in UTF-8. */
    char *start = buffer_room(out, 2 * text.size), *end = start, all_bits = 0;
    if (!start)
        return;
    /* A loop that the compiler vectorises, and is all that ASCII needs. */
    for (size_t index = 0; index < text.size; index++) {
        all_bits |= text.data[index];
        start[index] = lower_ascii(text.data[index]);
    }
    if (all_bits & 0x80)
        for (const char *at = text.data; at < slice_end(text); at = g_utf8_next_char(at))
            end += g_unichar_to_utf8(g_unichar_tolower(g_utf8_get_char(at)), end);
    else
        end += text.size;
    out->size = (size_t)(end - out->data);
}

void keywords_prepare(slice agent, buffer *out) {
    size_t start = out->size;
    add_lower_case(agent, out);
    char *text = out->data;
    for (size_t index = start, end = out->size; index < end; index++) {
        char byte = text[index];
        bool splits = (byte == '/') | (byte == ';') | (byte == '(') | (byte == ')') | (byte == ',') |
                      (byte == '[') | (byte == ']');
        text[index] = splits ? ' ' : byte;
    }
}

bool keyword_is_kept(slice word, const dictionary *stop_words) {
    bool only_number = true, only_hex = word.size >= 14;
    for (const char *at = word.data; at < slice_end(word); at++) {
        only_number = only_number && (g_ascii_isdigit(*at) || *at == '.');
        only_hex = only_hex && g_ascii_isxdigit(*at);
    }
    return !only_number && !only_hex && dictionary_find(stop_words, word) == NO_ID;
}

bool stop_words_add(dictionary *stop_words, slice list) {
    g_autofree char *text = g_utf8_make_valid(list.size ? list.data : "", (gssize)list.size);
    g_strdelimit(text, "\t\r\n\"", ' ');
    buffer words = {0};
    keywords_prepare(slice_from(slice_of(text), g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), &words);
    bool ok = !words.failed;
    for (slice rest = buffer_text(&words); ok && rest.size;) {
        slice word = slice_take(&rest, ' ');
        ok = !word.size || dictionary_add(stop_words, word) != NO_ID;
    }
    buffer_free(&words);
    return ok;
}

typedef struct word_state {
    uint32_t last_agent; /* so that a keyword counts once an agent; NO_ID for one that is never kept */
    uint32_t shared_id;
} word_state;

/* Each worker numbers words on its own; the numbers are joined afterwards. */
typedef struct keyword_worker {
    dictionary words;
    word_state *states;
    size_t state_capacity;
    uint32_t recent[RECENT_WORDS]; /* most words are a few common ones, found here without SipHash */
    uint32_t *list;
    size_t list_capacity;
    buffer text;
    arena lists;
} keyword_worker;

typedef struct build {
    keyword_index *index;
    const page_part *agents;
    const dictionary *stop_words;
    unsigned *worker_of_step;
} build;

static uint32_t number_word(keyword_worker *self, slice word, const dictionary *stop_words) {
    uint32_t *recent = &self->recent[XXH3_64bits(word.data, word.size) % RECENT_WORDS];
    size_t known = self->words.count;
    if (*recent < known && slice_equal(self->words.texts[*recent], word))
        return *recent;
    *recent =
        RESERVE(self->states, self->state_capacity, known + 1) ? dictionary_add(&self->words, word) : NO_ID;
    if (*recent == known)
        self->states[known].last_agent = keyword_is_kept(word, stop_words) ? NO_ID - 1 : NO_ID;
    return *recent;
}

static uint32_t *list_keywords(keyword_worker *self, uint32_t agent, slice text,
                               const dictionary *stop_words) {
    self->text.size = 0;
    keywords_prepare(text, &self->text);
    size_t size = self->text.size;
    char *padding = buffer_room(&self->text, 64);
    if (self->text.failed || !RESERVE(self->list, self->list_capacity, size + 2))
        return NULL;
    memset(padding, ' ', 64);
    uint32_t count = 0;
    const char *begin = self->text.data;
    for (const char *block = begin; block <= padding; block += 64) {
        uint8_t is_space[64];
        for (size_t index = 0; index < 64; index++)
            is_space[index] = block[index] == ' ';
        uint64_t spaces = bits_of(is_space);
        spaces &= padding - block < 63 ? ((uint64_t)2 << (padding - block)) - 1 : UINT64_MAX;
        for (; spaces; spaces &= spaces - 1) {
            slice word = slice_between(begin, block + __builtin_ctzll(spaces));
            begin = slice_end(word) + 1;
            uint32_t id = number_word(self, word, stop_words);
            if (id == NO_ID)
                return NULL;
            /* Which words count is a coin toss, so there is no branch. */
            uint32_t *last = &self->states[id].last_agent;
            self->list[count + 1] = id;
            count += (*last != NO_ID) & (*last != agent);
            *last = *last == NO_ID ? NO_ID : agent;
        }
    }
    self->list[0] = count;
    uint32_t *kept = arena_alloc(&self->lists, (count + 1) * sizeof *kept);
    return kept ? memcpy(kept, self->list, (count + 1) * sizeof *kept) : NULL;
}

static bool list_some(void *context, size_t step, unsigned worker, tacit_error **error) {
    const build *self = context;
    self->worker_of_step[step] = worker;
    for (size_t agent = step * AGENTS_A_STEP;
         agent < MIN(self->agents->text_count, (step + 1) * AGENTS_A_STEP); agent++)
        if (!(self->index->lists[agent] = list_keywords(&self->index->workers[worker], (uint32_t)agent,
                                                        self->agents->texts[agent], self->stop_words)))
            return fail_memory(error);
    return true;
}

static bool join_numbers(const build *self) {
    keyword_index *index = self->index;
    for (keyword_worker *worker = index->workers; worker < index->workers + index->worker_count; worker++)
        for (size_t id = 0; id < worker->words.count; id++)
            if (worker->states[id].last_agent != NO_ID &&
                (worker->states[id].shared_id = dictionary_add(&index->words, worker->words.texts[id])) ==
                    NO_ID)
                return false;
    for (size_t agent = 0; agent < self->agents->text_count; agent++) {
        const word_state *states = index->workers[self->worker_of_step[agent / AGENTS_A_STEP]].states;
        uint32_t *list = index->lists[agent];
        for (uint32_t place = 1; place <= list[0]; place++)
            list[place] = states[list[place]].shared_id;
    }
    return true;
}

bool keyword_index_build(keyword_index *self, const evidence_page *page, const dictionary *stop_words,
                         unsigned threads, tacit_error **error) {
    const page_part *agents = &page->kinds[EVIDENCE_AGENT];
    size_t steps = agents->text_count / AGENTS_A_STEP + 1;
    *self = (keyword_index){.lists = (uint32_t **)calloc(agents->text_count + 1, sizeof *self->lists),
                            .workers = g_new0(keyword_worker, threads),
                            .worker_count = threads};
    g_autofree unsigned *worker_of_step = g_new0(unsigned, steps);
    build job = {self, agents, stop_words, worker_of_step};
    return (self->lists && parallel_for(threads, steps, list_some, &job, error) && join_numbers(&job)) ||
           fail_memory(error);
}

void keyword_index_free(keyword_index *self) {
    for (keyword_worker *worker = self->workers; worker < self->workers + self->worker_count; worker++) {
        dictionary_free(&worker->words);
        free(worker->states);
        free(worker->list);
        buffer_free(&worker->text);
        arena_free(&worker->lists);
    }
    g_free(self->workers);
    free((void *)self->lists);
    dictionary_free(&self->words);
}
