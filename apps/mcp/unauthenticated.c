#include "mcp/internal.h"

#include "base/platform/channel.h"

#include <string.h>

static void forget(McpServer *server, u32 position) {
    int *place = &server->unauthenticated[position];
    memmove(place, place + 1, (--server->unauthenticated_count - position) * sizeof *place);
}

void unauthenticated_add(McpServer *server, int socket) {
    pthread_mutex_lock(&server->lock);
    if (server->unauthenticated_count == UNAUTHENTICATED_LIMIT) {
        channel_hang_up(server->unauthenticated[0]); /* its thread then ends, and the library closes it */
        forget(server, 0);
    }
    server->unauthenticated[server->unauthenticated_count++] = socket;
    pthread_mutex_unlock(&server->lock);
}

void unauthenticated_remove(McpServer *server, int socket) {
    pthread_mutex_lock(&server->lock);
    for (u32 i = server->unauthenticated_count; i-- > 0;)
        if (server->unauthenticated[i] == socket) forget(server, i);
    pthread_mutex_unlock(&server->lock);
}
