#include "mcp/internal.h"

#include "base/platform/channel.h"

#include <string.h>

static void forget(McpServer *server, u32 position) {
    int *place = &server->strangers[position];
    memmove(place, place + 1, (--server->stranger_count - position) * sizeof *place);
}

void stranger_add(McpServer *server, int socket) {
    pthread_mutex_lock(&server->lock);
    if (server->stranger_count == STRANGER_LIMIT) {
        channel_hang_up(server->strangers[0]); /* its thread then ends, and the library closes it */
        forget(server, 0);
    }
    server->strangers[server->stranger_count++] = socket;
    pthread_mutex_unlock(&server->lock);
}

void stranger_remove(McpServer *server, int socket) {
    pthread_mutex_lock(&server->lock);
    for (u32 i = server->stranger_count; i-- > 0;)
        if (server->strangers[i] == socket) forget(server, i);
    pthread_mutex_unlock(&server->lock);
}
