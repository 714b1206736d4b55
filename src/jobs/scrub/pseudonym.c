#include "jobs/scrub/pseudonym.h"

#include "base/error.h"
#include "ingest/source/source.h"

#include <sodium.h>

enum { SHORTEST_SECRET = 8, LONGEST_SECRET = 64 << 10, ROUNDS = 10, HALF = 1000 };

static bool read_secret(pseudonyms *self, const char *path, tacit_error **error) {
    source *file = source_open_file(path, error);
    slice secret;
    bool ok = file && source_peek(file, LONGEST_SECRET + 1, &secret, error);
    /* An editor may add or change the line ending. */
    while (ok && secret.size && secret.size <= LONGEST_SECRET &&
           (slice_end(secret)[-1] == '\n' || slice_end(secret)[-1] == '\r'))
        secret.size--;
    ok = ok && ((secret.size >= SHORTEST_SECRET && secret.size <= LONGEST_SECRET) ||
                fail(error,
                     "a key has from 8 bytes to 64 KiB; make one with `head -c 32 /dev/urandom > site.key`"));
    if (ok)
        crypto_generichash((unsigned char *)self, sizeof *self, (const unsigned char *)secret.data,
                           secret.size, NULL, 0);
    source_close(file);
    return ok || error_prefix(error, source_name(path));
}

bool pseudonyms_init(pseudonyms *self, const char *key_path, tacit_error **error) {
    if (key_path)
        return read_secret(self, key_path, error);
    randombytes_buf(self, sizeof *self);
    return true;
}

void pseudonyms_wipe(pseudonyms *self) {
    sodium_memzero(self, sizeof *self);
}

static unsigned read_half(const char *digits) {
    return (unsigned)((digits[0] - '0') * 100 + (digits[1] - '0') * 10 + (digits[2] - '0'));
}

/* A Feistel network on the serial's two halves, with keyed SipHash of the TAC, round and half as its step. */
static unsigned permute_serial(const pseudonyms *self, const imei *id) {
    unsigned left = read_half(id->digits + TAC_DIGITS), right = read_half(id->digits + TAC_DIGITS + 3);
    unsigned char message[TAC_DIGITS + 3];
    memcpy(message, id->digits, TAC_DIGITS);
    for (unsigned round = 0; round < ROUNDS; round++) {
        memcpy(message + TAC_DIGITS, (unsigned char[]){round, right & 0xFF, right >> 8}, 3);
        uint64_t hash;
        crypto_shorthash((unsigned char *)&hash, message, sizeof message, self->serial_key);
        unsigned mixed = (left + (unsigned)(GUINT64_FROM_LE(hash) % HALF)) % HALF;
        left = right;
        right = mixed;
    }
    return left * HALF + right;
}

void pseudonym_of_imei(const pseudonyms *self, const imei *id, char out[PSEUDONYM_IMEI_SIZE]) {
    imei made = {.size = PSEUDONYM_IMEI_SIZE};
    memset(made.digits, 'x', sizeof made.digits);
    memcpy(made.digits, id->digits, TAC_DIGITS);
    if (id->size >= HANDSET_DIGITS) {
        unsigned serial = permute_serial(self, id);
        for (size_t place = HANDSET_DIGITS; place-- > TAC_DIGITS; serial /= 10)
            made.digits[place] = (char)('0' + serial % 10);
        /* Handsets themselves send a 0 there. */
        made.digits[HANDSET_DIGITS] = '9';
        made.digits[HANDSET_DIGITS] -= imei_has_check_digit(&made);
    }
    memcpy(out, made.digits, PSEUDONYM_IMEI_SIZE);
}

void pseudonym_of_text(const pseudonyms *self, slice text, char out[PSEUDONYM_TEXT_SIZE]) {
    unsigned char hash[PSEUDONYM_TEXT_SIZE];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)text.data, text.size, self->text_key,
                       sizeof self->text_key);
    for (size_t index = 0; index < sizeof hash; index++)
        out[index] = (char)('k' + hash[index] % 16);
}
