/* subscriptions/listen: telling a client when resources change. The lists of tools, prompts and resources never do. */
#include "mcp/internal.h"

struct Subscription {
    McpServer *server;
    json_t *id, *uris;
    uint64_t stamps[SUBSCRIBED_URI_LIMIT];
};

static json_t *notification(const Subscription *subscription, const char *method, json_t *params) {
    params = json_with(params, "_meta", json_pack("{s:O}", META_PREFIX "subscriptionId", subscription->id));
    return json_pack("{s:s, s:s, s:o}", "jsonrpc", "2.0", "method", method, "params", params);
}

static bool reserve_subscription(McpServer *server) {
    pthread_mutex_lock(&server->lock);
    bool has_room = server->subscription_count < SUBSCRIPTION_LIMIT;
    server->subscription_count += has_room;
    pthread_mutex_unlock(&server->lock);
    return has_room;
}

json_t *subscriptions_listen(Exchange *exchange, Error *error) {
    const json_t *filter = json_object_get(exchange->params, "notifications");
    const json_t *wanted = json_object_get(filter, "resourceSubscriptions");
    if (!json_is_object(filter) || (wanted && !json_is_array(wanted)) || json_array_size(wanted) > SUBSCRIBED_URI_LIMIT)
        return RPC_FAIL(exchange, RPC_INVALID_PARAMS, error,
                        "notifications must be an object, with at most %d resourceSubscriptions.",
                        SUBSCRIBED_URI_LIMIT);
    Subscription *subscription = NULL;
    if (!ALLOCATE(subscription, 1, error)) return NULL;
    if (!reserve_subscription(exchange->server)) {
        free(subscription);
        return RPC_FAIL(exchange, RPC_BUSY, error, "There are already %d subscriptions.", SUBSCRIPTION_LIMIT);
    }
    *subscription = (Subscription){.server = exchange->server, .id = json_incref(exchange->id), .uris = json_array()};
    for (size_t i = 0, count = 0; i < json_array_size(wanted); i++) {
        json_t *uri = json_array_get(wanted, i);
        uint64_t stamp = json_is_string(uri) ? resource_stamp(exchange->server, json_string_value(uri)) : 0;
        if (!stamp) continue;
        subscription->stamps[count++] = stamp;
        subscription->uris = json_plus(subscription->uris, json_incref(uri));
    }
    json_t *honoured = wanted ? json_pack("{s:O}", "resourceSubscriptions", subscription->uris) : json_object();
    json_t *acknowledgment = notification(subscription, "notifications/subscriptions/acknowledged",
                                          json_pack("{s:o}", "notifications", honoured));
    if (acknowledgment) {
        exchange->subscription = subscription;
    } else {
        subscription_free(subscription);
    }
    return json_checked(acknowledgment, error);
}

json_t *subscription_poll(Subscription *subscription) {
    json_t *due = json_array();
    for (size_t i = 0; i < json_array_size(subscription->uris); i++) {
        json_t *uri = json_array_get(subscription->uris, i);
        uint64_t stamp = resource_stamp(subscription->server, json_string_value(uri));
        if (stamp == subscription->stamps[i]) continue;
        subscription->stamps[i] = stamp;
        due = json_plus(due,
                        notification(subscription, "notifications/resources/updated", json_pack("{s:O}", "uri", uri)));
    }
    return due;
}

json_t *subscription_id(const Subscription *subscription) { return subscription->id; }

json_t *subscription_closing_response(const Subscription *subscription) {
    return json_pack("{s:s, s:O, s:{s:s, s:{s:O}}}", "jsonrpc", "2.0", "id", subscription->id, "result", "resultType",
                     "complete", "_meta", META_PREFIX "subscriptionId", subscription->id);
}

void subscription_free(Subscription *subscription) {
    if (!subscription) return;
    pthread_mutex_lock(&subscription->server->lock);
    subscription->server->subscription_count--;
    pthread_mutex_unlock(&subscription->server->lock);
    json_decref(subscription->id);
    json_decref(subscription->uris);
    free(subscription);
}
