/* Who may reach a server: where it listens, and the token that it asks for. */
#pragma once

#include <sys/socket.h>
#include <tacit/core.h>

#define DEFAULT_LISTEN "127.0.0.1:8228"

enum { TOKEN_DIGEST_BYTES = 32 };

typedef struct http_access {
    struct sockaddr_storage address;
    socklen_t address_size;
    bool has_token;
    unsigned char token_digest[TOKEN_DIGEST_BYTES];
} http_access;

/* From the options listen, token-file and no-token. It refuses an address beyond loopback without one of the
 * last two, and opens no socket. */
bool http_access_read(http_access *self, const tacit_options *options, tacit_error **error);
/* Whether an Authorization header, which may be NULL, has the token: as a bearer's, or as a browser's
 * password.
 */
bool http_access_admits(const http_access *self, const char *authorization);
/* HOST:PORT. Free it with g_free. */
char *http_access_address(const http_access *self);
