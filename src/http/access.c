#include "http/access.h"

#include "base/error.h"
#include "base/options.h"
#include "base/slice.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sodium.h>
#include <stdio.h>

enum { LONGEST_TOKEN = 1024 };

static bool is_loopback(const struct sockaddr_storage *address) {
    if (address->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static bool read_address(http_access *self, const char *text, tacit_error **error) {
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
    slice name = slice_between(text, colon ? colon : text);
    if (slice_starts_nocase(name, SLICE("http://")))
        name = slice_from(name, strlen("http://"));
    if (name.size > 1 && name.data[0] == '[' && slice_end(name)[-1] == ']')
        name = (slice){name.data + 1, name.size - 2};
    if (!g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, NULL, NULL))
        return fail_misuse(error, "--listen takes HOST:PORT, as in " DEFAULT_LISTEN " or [::1]:8228");
    g_autofree char *host = name.size ? g_strndup(name.data, name.size) : g_strdup("127.0.0.1");
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int problem = getaddrinfo(host, port, &wanted, &found);
    if (problem)
        return fail(error, "cannot listen on %s: %s", text, gai_strerror(problem));
    /* Of a name with both kinds of address, as localhost has, IPv4 is the one that every client tries. */
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    memcpy(&self->address, chosen->ai_addr, self->address_size = chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

/* Digests have one length, so comparing them tells nothing of the token's. */
static void digest_token(slice token, unsigned char *digest) {
    crypto_generichash(digest, TOKEN_DIGEST_BYTES, (const unsigned char *)token.data, token.size, NULL, 0);
}

static bool read_token(http_access *self, const char *path, tacit_error **error) {
    char text[2 * LONGEST_TOKEN];
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_as(error, error_code_of(errno), "%s: cannot open: %s", path, g_strerror(errno));
    slice token = {text, fread(text, 1, sizeof text, file)};
    fclose(file);
    token = slice_trim(slice_starts(token, SLICE("\xEF\xBB\xBF")) ? slice_from(token, 3) : token);
    bool ok = token.size && token.size <= LONGEST_TOKEN;
    for (size_t index = 0; ok && index < token.size; index++)
        ok = g_ascii_isprint(token.data[index]);
    digest_token(token, self->token_digest);
    self->has_token = true;
    return ok ||
           fail_misuse(error, "%s: it must hold one line of ASCII, such as `openssl rand -hex 16` prints",
                       path);
}

bool http_access_read(http_access *self, const tacit_options *options, tacit_error **error) {
    *self = (http_access){0};
    const char *address = option_text(options, "listen"), *path = option_text(options, "token-file");
    if (!read_address(self, address ? address : DEFAULT_LISTEN, error))
        return false;
    if (path)
        return read_token(self, path, error);
    return is_loopback(&self->address) || option_switch(options, "no-token") ||
           fail_misuse(error,
                       "%s is open to other machines: give --token-file FILE, or --no-token to let anyone in",
                       address);
}

bool http_access_admits(const http_access *self, const char *authorization) {
    if (!self->has_token)
        return true;
    slice token = slice_of(authorization ? authorization : "");
    g_autofree char *login = NULL;
    if (slice_starts_nocase(token, SLICE("Bearer "))) {
        token = slice_trim(slice_from(token, strlen("Bearer ")));
    } else if (slice_starts_nocase(token, SLICE("Basic "))) {
        login = (char *)g_base64_decode(token.data + strlen("Basic "), &token.size);
        token.data = login;
        slice_take(&token, ':');
    } else {
        return false;
    }
    unsigned char digest[TOKEN_DIGEST_BYTES];
    digest_token(token, digest);
    return !sodium_memcmp(digest, self->token_digest, sizeof digest);
}

char *http_access_address(const http_access *self) {
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getnameinfo((const struct sockaddr *)&self->address, self->address_size, host, sizeof host, port,
                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(self->address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}
